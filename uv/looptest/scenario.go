package looptest

import (
	"cmp"
	"fmt"
)

// A Scenario is a program for an event loop, and the trace that it should give.
type Scenario struct {
	Name  string
	About string
	// Place is where the scenario begins.
	Place Place
	// Expect is the trace on Node 20 and later, or on libuv 1.52. It is nil if
	// none is recorded.
	Expect []string
	// ExpectNode10 is the trace on Node 10, or nil if none is recorded.
	ExpectNode10 []string
	// ExpectLibuv144 is the trace on libuv 1.44, or nil if that is Expect too.
	ExpectLibuv144 []string

	main   []*op
	check  func(*checkRun) // in place of main, if it is a check
	libuv  bool
	fatal  bool // nothing listens for errors, so they end the loop
	random bool // from Generate, or shrunk from such a one: a longer wait cannot change its order
}

// Version returns the first version of the format that can express the scenario.
func (s *Scenario) Version() int {
	if s.fatal || contains(s.main, func(o *op) bool { return o.version() == 2 }) {
		return 2
	}
	return 1
}

// hasExitCode reports whether the scenario can end with a code other than 0.
func (s *Scenario) hasExitCode() bool {
	return s.fatal || contains(s.main, func(o *op) bool { return o.code != 0 })
}

// IsLibuv reports whether the scenario is at libuv's level, and not Node's.
func (s *Scenario) IsLibuv() bool { return s.libuv }

// Ops returns how many ops the scenario has, nested ones included.
func (s *Scenario) Ops() int { return len(flatten(s.main)) }

func (s *Scenario) title() string { return cmp.Or(s.Name, s.Place.String()) }

// A Place is a position in a scenario file. Line and Column count from 1.
type Place struct {
	File         string
	Line, Column int
}

// String formats p as "file:line:column", or as "file" if it has no line.
func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// A MalformedError says what is wrong with a scenario, and where.
type MalformedError struct {
	Place   Place
	Problem string
}

// Error formats e as "file:line:column: problem".
func (e *MalformedError) Error() string { return e.Place.String() + ": " + e.Problem }

func malformed(place Place, format string, args ...any) *MalformedError {
	return &MalformedError{place, fmt.Sprintf(format, args...)}
}

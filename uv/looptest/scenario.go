package looptest

import (
	"embed"
	"fmt"
	"io/fs"
)

// A Scenario is a program for an event loop, and the trace that it should give.
type Scenario struct {
	Name  string
	About string
	// Place is where the scenario begins.
	Place Place
	// Expect is the trace on Node 20 and later, or nil if none is recorded.
	Expect []string
	// ExpectNode10 is the trace on Node 10, or nil if none is recorded.
	ExpectNode10 []string

	main []*op
}

// An op is one step of a scenario. Its fields are those of the file.
type op struct {
	name  string
	place Place

	id, on, promise string
	of              []string
	text, value     string
	reason          string
	ms              float64 // also an await's sleep
	times           int
	sleeps          bool
	showValue       bool
	unref           bool
	do, catch       []*op // nil if absent
}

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

//go:embed cases/*.json
var cases embed.FS

// Cases returns the scenarios recorded from Node, in order of name.
func Cases() []*Scenario {
	entries, _ := fs.ReadDir(cases, "cases") // the compiler has checked them
	var all []*Scenario
	for _, entry := range entries {
		data, _ := cases.ReadFile("cases/" + entry.Name())
		scenarios, err := Parse(entry.Name(), data)
		if err != nil {
			panic(err)
		}
		all = append(all, scenarios...)
	}
	return all
}

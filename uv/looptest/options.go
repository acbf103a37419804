package looptest

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// An Option configures [Test], [Check], [Fuzz] or [Shrink].
type Option func(*config)

type config struct {
	timeout          time.Duration
	node10, libuv144 bool
	without          []Feature
	progress         func(Progress)
	parallel         int
}

// WithTimeout bounds each run of a scenario. The default is ten seconds. A
// check gets four seconds more, since it may wait for timers.
func WithTimeout(d time.Duration) Option { return func(c *config) { c.timeout = d } }

// WithNode10 expects Node 10's traces, and skips the scenarios at Node's level
// that record none.
func WithNode10() Option { return func(c *config) { c.node10 = true } }

// WithLibuv144 expects libuv 1.44's traces, where they differ from later ones.
func WithLibuv144() Option { return func(c *config) { c.libuv144 = true } }

// Without keeps features out of random scenarios: the way past a known
// difference. Those that a loop lacks are left out anyway.
func Without(features ...Feature) Option {
	return func(c *config) { c.without = append(c.without, features...) }
}

// WithProgress calls fn, on the caller's goroutine, after each scenario and
// each attempt at a smaller one.
func WithProgress(fn func(Progress)) Option { return func(c *config) { c.progress = fn } }

// Progress is how far a check has come.
type Progress struct {
	Done, Total int // scenarios, when not shrinking
	Shrinking   bool
	Ops         int // in the smallest failing scenario so far, when shrinking
}

func configure(opts []Option, subjects ...Subject) (config, error) {
	c := config{timeout: 10 * time.Second}
	for _, opt := range opts {
		if opt != nil {
			opt(&c)
		}
	}
	if c.progress == nil {
		c.progress = func(Progress) {}
	}
	for _, feature := range c.without {
		if probes[feature] == "" {
			return c, fmt.Errorf("unknown feature %q; the features are %v", feature, Features())
		}
	}
	switch {
	case c.timeout <= 0:
		return c, errors.New("the timeout must be above zero")
	case slices.Contains(subjects, nil):
		return c, errors.New("the subject is nil")
	}
	return c, nil
}

// expected returns the recorded trace to compare with, or nil.
func (c config) expected(s *Scenario) []string {
	switch {
	case c.node10 && !s.libuv:
		return s.ExpectNode10
	case c.libuv144 && s.ExpectLibuv144 != nil:
		return s.ExpectLibuv144
	}
	return s.Expect
}

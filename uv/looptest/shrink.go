package looptest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Shrink cuts down a scenario on which a subject differs from a reference, and
// returns the result of the smallest that still does, with the reference's
// trace as its Expect. It keeps the busy waits that make an order determined.
// If the two agree, it returns that result.
func Shrink(ctx context.Context, subject, reference Subject, s *Scenario, opts ...Option) (Result, error) {
	c, err := configure(opts, subject, reference)
	if err != nil {
		return Result{}, err
	}
	result, err := c.compareWithReference(ctx, subject, reference, s)
	if err != nil || result.Status != Failed {
		return result, err
	}
	return c.shrink(ctx, subject, reference, result)
}

type shrinker struct {
	config
	subject, reference Subject
	best               Result
	tried              map[string]bool
}

func (c config) shrink(ctx context.Context, subject, reference Subject, failure Result) (Result, error) {
	// A hang would cost each attempt the whole timeout, so allow only many times
	// what the reference needs for the scenario and the subject for an empty one.
	start := time.Now()
	again := c.observe(ctx, reference, failure.Scenario, MaxFileSize)
	if again.err == nil && !slices.Equal(again.trace, failure.Want) {
		return failure, fmt.Errorf("the reference gives %s two different traces", failure.Scenario.title())
	}
	c.observe(ctx, subject, failure.Scenario.withMain(nil), extraTraceBytes)
	sh := &shrinker{c, subject, reference, failure, map[string]bool{}}
	sh.timeout = min(c.timeout, max(10*time.Since(start), 250*time.Millisecond))

	// After a costly reduction has made progress, start again with the cheap ones.
	for pass := 0; pass < len(reductions) && ctx.Err() == nil; pass++ {
		shrunk := sh.apply(ctx, reductions[pass])
		if shrunk && pass > 1 {
			pass = -1
		}
	}
	// A hang under the short timeout counts only if it also outlasts the full one.
	if errors.Is(sh.best.Err, ErrTimeout) && sh.timeout < c.timeout && ctx.Err() == nil {
		confirmed := c.compare(ctx, subject, sh.best.Scenario, sh.best.Want)
		sh.best = failure
		if confirmed.Status == Failed && ctx.Err() == nil {
			sh.best = confirmed
		}
	}
	sh.best.Scenario = sh.best.Scenario.withMain(sh.best.Scenario.main)
	sh.best.Scenario.Expect = sh.best.Want
	return sh.best, context.Cause(ctx)
}

// apply keeps each candidate of a reduction that fails, until none does.
func (sh *shrinker) apply(ctx context.Context, reduce reduction) (shrunk bool) {
	for improved, resume := true, 0; improved || resume > 0; {
		// After a success, resume at the same candidate: the earlier ones have just
		// been tried. They are tried again once the later ones yield nothing.
		if !improved {
			resume = 0
		}
		improved = false
		index := -1
		for candidate := range reduce(sh.best.Scenario.main) {
			index++
			if ctx.Err() != nil {
				return shrunk
			}
			if index >= resume && sh.try(ctx, candidate()) {
				improved, shrunk, resume = true, true, index
				break
			}
		}
	}
	return shrunk
}

// try reports whether a candidate fails too, and then keeps it.
func (sh *shrinker) try(ctx context.Context, main []*op) bool {
	s := sh.best.Scenario.withMain(repairIDs(main))
	text, _ := s.MarshalJSON()
	if sh.tried[string(text)] {
		return false
	}
	sh.tried[string(text)] = true
	if _, err := Parse("", text); err != nil || races(s) > races(sh.best.Scenario) || s.usesAny(sh.without) {
		return false
	}
	// The reference may have to start a process, and then needs longer than it did.
	forReference := sh.config
	forReference.timeout = max(sh.timeout, 2*time.Second)
	want := forReference.observe(ctx, sh.reference, s, MaxTraceBytes)
	if want.err != nil {
		return false
	}
	result := sh.compare(ctx, sh.subject, s, want.trace)
	// A crash or a hang that the original did not have is a different failure.
	same := result.Err == nil || sh.best.Err != nil && errors.Is(result.Err, ErrTimeout) == errors.Is(sh.best.Err, ErrTimeout)
	fails := fatalError(ctx, result.Err) == nil && result.Status == Failed && same
	if fails {
		sh.best = result
	}
	sh.progress(Progress{Shrinking: true, Ops: sh.best.Scenario.Ops()})
	return fails
}

// withMain returns the scenario with another program, and no recorded trace.
func (s *Scenario) withMain(main []*op) *Scenario {
	return &Scenario{Name: s.Name, Place: s.Place, main: main, libuv: s.libuv, fatal: s.fatal, random: s.random}
}

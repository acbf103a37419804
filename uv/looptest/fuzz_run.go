package looptest

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
)

// nodeProcesses is how many scenarios Node runs ahead of a subject that takes
// one at a time.
const nodeProcesses = 4

// A fuzzer compares a subject with a reference. Most scenarios go to quick, which
// is the reference or a cheaper form of it, but the reference has the last word.
type fuzzer struct {
	config
	subject, reference, quick Subject
}

// A draw is a random scenario on its way to a result.
type draw struct {
	scenario *Scenario
	want     observation
	result   Result // zero until the subject has run it
}

// results yields the result of each seed, in order.
func (f *fuzzer) results(ctx context.Context, seed uint64, count int) iter.Seq2[Result, error] {
	width := max(f.parallel, 1)
	if _, pooled := f.quick.(*nodePool); pooled && width == 1 {
		width = nodeProcesses
	}
	begin := func(ctx context.Context, i int) *draw {
		d := &draw{scenario: Generate(seed+uint64(i), f.without...)}
		d.want = f.observe(ctx, f.quick, d.scenario, MaxTraceBytes)
		if f.parallel > 1 && d.want.err == nil {
			d.result = f.compare(ctx, f.subject, d.scenario, d.want.trace)
		}
		return d
	}
	return func(yield func(Result, error) bool) {
		for d := range ahead(ctx, count, width, begin) {
			if !yield(f.finish(ctx, d)) {
				return
			}
		}
	}
}

func (f *fuzzer) finish(ctx context.Context, d *draw) (Result, error) {
	if d.want.err != nil {
		return f.consult(ctx, f.subject, f.reference, d.scenario) // which also words the error
	}
	if d.result.Status == "" {
		d.result = f.compare(ctx, f.subject, d.scenario, d.want.trace)
	}
	if d.result.Status == Failed && !f.confirms(ctx, d.result) {
		return f.consult(ctx, f.subject, f.reference, d.scenario)
	}
	return d.result, fatal(ctx, d.result.Err)
}

// confirms reports whether the reference gives the trace that a result wants.
func (f *fuzzer) confirms(ctx context.Context, r Result) bool {
	if _, pooled := f.quick.(*nodePool); !pooled {
		return true
	}
	want := f.observe(ctx, f.reference, r.Scenario, MaxTraceBytes)
	return want.err == nil && slices.Equal(want.trace, r.Want)
}

func (f *fuzzer) shrinkFailure(ctx context.Context, failure Result) (Result, error) {
	shrunk, err := f.shrink(ctx, f.subject, f.quick, failure)
	if _, pooled := f.quick.(*nodePool); pooled && ctx.Err() == nil && (err != nil || !f.confirms(ctx, shrunk)) {
		return f.shrink(ctx, f.subject, f.reference, failure)
	}
	return shrunk, err
}

// failedCases names the recorded cases that the subject fails. It stops at one
// that hangs, since each of those takes the whole timeout.
func (f *fuzzer) failedCases(ctx context.Context, failure *Result) (names []string, err error) {
	for _, s := range Cases() {
		if s.IsCheck() || s.usesAny(f.without) {
			continue
		}
		report, err := Check(ctx, f.subject, []*Scenario{s}, WithTimeout(f.timeout))
		if err != nil {
			return names, fmt.Errorf("checking the recorded cases: %w", err)
		}
		if report[0].Status == Failed {
			names = append(names, s.Name)
		}
		if errors.Is(report[0].Err, ErrTimeout) {
			break
		}
		f.progress(Progress{Shrinking: true, Ops: failure.Scenario.Ops()})
	}
	return names, nil
}

// ahead yields fn's results for 0 to count-1 in order, with up to width calls
// running at once. With a width of 1, none runs while the caller does.
func ahead[T any](ctx context.Context, count, width int, fn func(context.Context, int) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		var calls sync.WaitGroup
		defer calls.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		// Calls wait in line beyond the width, so that a slow one holds up no others.
		running, window := make(chan struct{}, width), 4*width-3
		var line []chan T
		for next := 0; next < count || len(line) > 0; line = line[1:] {
			for ; next < count && len(line) < window; next++ {
				i, result := next, make(chan T, 1)
				line = append(line, result)
				running <- struct{}{}
				calls.Go(func() {
					result <- fn(ctx, i)
					<-running
				})
			}
			if !yield(<-line[0]) {
				return
			}
		}
	}
}

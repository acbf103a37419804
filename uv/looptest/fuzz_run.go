package looptest

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
)

// nodeProcesses is how many scenarios Node runs ahead of a subject that takes
// one at a time.
const nodeProcesses = 4

// A fuzzer compares a subject with a reference. Scenarios run on fastReference,
// which for Node is a pool of processes, and the reference confirms each difference.
type fuzzer struct {
	config
	subject, reference, fastReference Subject
}

// A sample is a random scenario, with what is known so far of its outcome.
type sample struct {
	scenario *Scenario
	want     observation
	result   Result // zero until the subject has run it
}

// results yields the result of each seed, in order.
func (f *fuzzer) results(ctx context.Context, seed uint64, count int) iter.Seq2[Result, error] {
	width := max(f.parallel, 1)
	if _, pooled := f.fastReference.(*nodePool); pooled && width == 1 {
		width = nodeProcesses
	}
	begin := func(ctx context.Context, i int) *sample {
		d := &sample{scenario: Generate(seed+uint64(i), f.without...)}
		d.want = f.observe(ctx, f.fastReference, d.scenario, MaxTraceBytes)
		if f.parallel > 1 && d.want.err == nil {
			d.result = f.compare(ctx, f.subject, d.scenario, d.want.trace)
		}
		return d
	}
	return func(yield func(Result, error) bool) {
		for d := range runInOrder(ctx, count, width, begin) {
			if !yield(f.finish(ctx, d)) {
				return
			}
		}
	}
}

func (f *fuzzer) finish(ctx context.Context, d *sample) (Result, error) {
	if d.want.err != nil {
		return f.compareWithReference(ctx, f.subject, f.reference, d.scenario) // which also gives the error its message
	}
	if d.result.Status == "" {
		d.result = f.compare(ctx, f.subject, d.scenario, d.want.trace)
	}
	if d.result.Status == Failed && !f.confirms(ctx, d.result) {
		return f.compareWithReference(ctx, f.subject, f.reference, d.scenario)
	}
	return d.result, fatalError(ctx, d.result.Err)
}

// confirms reports whether the reference gives the trace that a result wants.
func (f *fuzzer) confirms(ctx context.Context, r Result) bool {
	if _, pooled := f.fastReference.(*nodePool); !pooled {
		return true
	}
	want := f.observe(ctx, f.reference, r.Scenario, MaxTraceBytes)
	return want.err == nil && slices.Equal(want.trace, r.Want)
}

func (f *fuzzer) shrinkFailure(ctx context.Context, failure Result) (Result, error) {
	shrunk, err := f.shrink(ctx, f.subject, f.fastReference, failure)
	if _, pooled := f.fastReference.(*nodePool); pooled && ctx.Err() == nil && (err != nil || !f.confirms(ctx, shrunk)) {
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

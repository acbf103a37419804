package uvio

import (
	"context"
	"slices"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

// Pipeline is stream.pipeline with transforms: it sends src through each stage in turn to
// dst, and then ends dst, unless that is standard output. A slow dst or stage holds up
// src, so it holds a bounded amount.
//
// The promise has the number of bytes that dst has written. If a stage returns before its
// input has ended, src is closed once dst has the rest.
//
// The first error, of either stream, a stage or ctx, closes everything and rejects the
// promise. Unless ctx has ended, every stage has returned by then. With a socket at either
// end, that never counts as an unhandled rejection.
func Pipeline(ctx context.Context, dst Writable, src Readable, stages ...Stage) *uv.Promise[int64] {
	const op = "uvio.Pipeline"
	if dst == nil || src == nil || dst.stream() == nil || src.stream() == nil {
		panic(uverr.Refuse(op, errNilStream))
	}
	l := src.Loop()
	module.Own(l, op)
	switch {
	case dst.Loop() != l:
		return uv.Rejected[int64](l, uverr.Refuse(op, errOtherLoop))
	case ctx == nil:
		return uv.Rejected[int64](l, uverr.Refuse(op, uverr.ErrNilContext))
	case slices.ContainsFunc(stages, func(stage Stage) bool { return stage == nil }):
		return uv.Rejected[int64](l, uverr.Refuse(op, libuv.ErrNilCallback))
	}
	chain := []*Stream{src.stream()}
	for _, stage := range stages {
		chain = append(chain, Transform(l, stage))
	}
	chain = append(chain, dst.stream())
	promise := uv.Async(l, func(t *uv.Task) (int64, error) { return runPipeline(ctx, t, chain) })
	if src.stream().is(quiet) || dst.stream().is(quiet) {
		promise.OnSettled(func(int64, error) {})
	}
	return promise
}

func runPipeline(ctx context.Context, t *uv.Task, chain []*Stream) (int64, error) {
	src, dst, last := chain[0], chain[len(chain)-1], len(chain)-2
	outcome, r := uv.WithResolvers[int64](t.Loop())
	for i := range last + 1 {
		PipeContext(ctx, chain[i+1], chain[i]).OnSettled(func(bytes int64, err error) {
			if err != nil || i == last {
				r.Settle(bytes, err)
			}
		})
	}
	bytes, err := outcome.Await(t)
	// A failure spreads only along the pipes that are still at work.
	for _, s := range chain {
		unfinished := s != dst && (s != src || !s.is(ended))
		if unfinished || err != nil && !s.is(shared) {
			s.state |= errorHeard
			s.destroy(err)
		}
	}
	for _, s := range chain {
		if s.is(closing) {
			_ = s.waitUntil(ctx, t, func() bool { return s.is(closed) }) // the outcome is known already
		}
	}
	return bytes, err
}

// waitUntil suspends t until a change of the stream makes done true, or ctx ends.
func (s *Stream) waitUntil(ctx context.Context, t *uv.Task, done func() bool) error {
	if done() {
		return nil
	}
	promise, r := uv.WithResolvers[struct{}](s.loop)
	defer s.onChange(func() {
		if done() {
			r.Resolve(struct{}{})
		}
	})()
	_, err := promise.AwaitContext(ctx, t)
	return err
}

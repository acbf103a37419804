package uvio

import (
	"context"
	"errors"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

var (
	errNilStream = errors.New("nil stream")
	errOtherLoop = errors.New("the streams belong to different loops")
)

// Pipe is stream.pipeline: it sends all of src to dst, and then ends dst, unless
// that is standard output. It stops reading while dst is full, so it holds a
// bounded amount. dst may be src itself, and one src may have several pipes.
//
// The promise has the number of bytes, once dst has written them. If either stream
// fails or is closed first, both are closed and the promise is rejected. When a
// socket was the cause, that never counts as an unhandled rejection.
func Pipe(dst Writable, src Readable) *uv.Promise[int64] {
	return start(context.Background(), "uvio.Pipe", dst, src, true)
}

// PipeContext is [Pipe] that fails with ctx's cause if ctx ends first.
func PipeContext(ctx context.Context, dst Writable, src Readable) *uv.Promise[int64] {
	return start(ctx, "uvio.PipeContext", dst, src, true)
}

// Copy is [Pipe] that leaves dst open for more, unless it fails.
func Copy(dst Writable, src Readable) *uv.Promise[int64] {
	return start(context.Background(), "uvio.Copy", dst, src, false)
}

// CopyContext is [Copy] that fails with ctx's cause if ctx ends first.
func CopyContext(ctx context.Context, dst Writable, src Readable) *uv.Promise[int64] {
	return start(ctx, "uvio.CopyContext", dst, src, false)
}

type pipe struct {
	dst, src *Stream
	endsDst  bool
	stalled  bool
	bytes    int64
	detach   func() // nil once it is over

	promise  *uv.Promise[int64]
	resolver uv.Resolver[int64]
}

func start(ctx context.Context, op string, to Writable, from Readable, endsDst bool) *uv.Promise[int64] {
	if to == nil || from == nil || to.stream() == nil || from.stream() == nil {
		panic(uverr.Refuse(op, errNilStream))
	}
	dst, src := to.stream(), from.stream()
	module.Own(src.loop, op)
	switch {
	case dst.loop != src.loop:
		return uv.Rejected[int64](src.loop, uverr.Refuse(op, errOtherLoop))
	case ctx == nil:
		return uv.Rejected[int64](src.loop, uverr.Refuse(op, uverr.ErrNilContext))
	}
	p := &pipe{dst: dst, src: src, endsDst: endsDst && !dst.is(shared)}
	p.promise, p.resolver = uv.WithResolvers[int64](src.loop)
	listener, stopSrc, stopDst := src.onData.On(p.forward), src.onChange(p.check), dst.onChange(p.check)
	stopWatching := src.loop.OnDone(ctx, func(cause error) { p.settle(nil, cause) })
	dst.more.piped++
	p.detach = func() {
		stopWatching()
		src.onData.Off(listener)
		stopSrc()
		stopDst()
		dst.more.piped--
	}
	if ctx.Err() != nil {
		p.settle(nil, context.Cause(ctx))
	} else if src.more.stalls == 0 {
		src.Resume()
	}
	p.check()
	return p.promise
}

func (p *pipe) forward(data []byte) {
	if p.detach == nil {
		return
	}
	p.bytes += int64(len(data))
	switch ready, err := p.dst.Send(data); {
	case err != nil:
		p.settle(p.dst, err)
	case !ready && !p.stalled:
		p.stalled = true
		p.src.more.stalls++
		p.src.Pause()
	}
}

func (p *pipe) check() {
	dst, src := p.dst, p.src
	switch {
	case p.detach == nil:
	case src.is(ended):
		outcome := dst.outcomeOfWrites
		if p.endsDst {
			dst.End()
			outcome = dst.outcomeOfEnd
		}
		if known, err := outcome(); known {
			p.settle(dst, err)
		}
	case src.is(closing):
		p.settle(src, src.whyClosed())
	case dst.is(closing):
		p.settle(dst, dst.whyClosed())
	case p.stalled && !dst.is(sending):
		p.stalled = false
		src.more.stalls--
		if src.more.stalls == 0 {
			src.Resume()
		}
	}
}

// settle ends the pipe. An error came from culprit, or from the context if that is nil.
func (p *pipe) settle(culprit *Stream, err error) {
	if p.detach == nil {
		return
	}
	p.detach()
	p.detach = nil
	if err == nil {
		p.resolver.Resolve(p.bytes)
		p.dst.endWithPeer()
		return
	}
	if culprit != nil && culprit.is(quiet) {
		p.promise.Catch(func(error) (int64, error) { return 0, nil })
	}
	p.resolver.Reject(err)
	for _, s := range []*Stream{p.src, p.dst} {
		if s == culprit || !s.is(shared) && (s == p.src || p.endsDst) {
			s.state |= errorHeard
			s.destroy(err)
		}
	}
}

package uvio

import (
	"errors"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/module"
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
func Pipe(dst Writable, src Readable) *uv.Promise[int64] { return start("uvio.Pipe", dst, src, true) }

// Copy is [Pipe] that leaves dst open for more, unless it fails.
func Copy(dst Writable, src Readable) *uv.Promise[int64] { return start("uvio.Copy", dst, src, false) }

type pipe struct {
	dst, src *Stream
	endsDst  bool
	stalled  bool
	bytes    int64
	detach   func() // nil once it is over

	promise  *uv.Promise[int64]
	resolver uv.Resolver[int64]
}

func start(op string, to Writable, from Readable, endsDst bool) *uv.Promise[int64] {
	if to == nil || from == nil || to.stream() == nil || from.stream() == nil {
		panic(core.Refuse(op, errNilStream))
	}
	dst, src := to.stream(), from.stream()
	if module.Own(src.loop, op); dst.loop != src.loop {
		return uv.Rejected[int64](src.loop, core.Refuse(op, errOtherLoop))
	}
	p := &pipe{dst: dst, src: src, endsDst: endsDst && !dst.is(shared)}
	p.promise, p.resolver = uv.WithResolvers[int64](src.loop)
	listener, stopSrc, stopDst := src.onData.On(p.forward), src.onChange(p.check), dst.onChange(p.check)
	dst.more.piped++
	p.detach = func() {
		src.onData.Off(listener)
		stopSrc()
		stopDst()
		dst.more.piped--
	}
	if src.more.stalls == 0 {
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
	case p.stalled && !dst.is(busy):
		p.stalled = false
		if src.more.stalls--; src.more.stalls == 0 {
			src.Resume()
		}
	}
}

// settle ends the pipe. An error came from culprit.
func (p *pipe) settle(culprit *Stream, err error) {
	detach := p.detach
	if p.detach = nil; detach == nil {
		return
	}
	if detach(); err == nil {
		p.resolver.Resolve(p.bytes)
		p.dst.endWithPeer()
		return
	}
	if culprit.is(quiet) {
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

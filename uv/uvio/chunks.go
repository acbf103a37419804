package uvio

import (
	"context"
	"iter"

	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
)

// Chunks is for await over a stream: it yields the data as it arrives, and suspends t in
// between. The body owns each chunk and may await; the stream is paused meanwhile.
//
// If the stream fails or is closed before its end, or ctx ends, the last pair has that
// error. As in Node, a range that stops early for any reason closes the stream, though what
// was sent to it still goes out. To read only a part and keep the stream, use its Reader.
//
// A socket that its peer has ended can be written until the range is over.
func Chunks(ctx context.Context, t *uv.Task, src Readable) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		if err := eachChunk(ctx, t, "uvio.Chunks", src, func(chunk []byte) bool { return chunk == nil || yield(chunk, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

// eachChunk calls take with each chunk and then with nil, for as long as that returns true.
func eachChunk(ctx context.Context, t *uv.Task, op string, src Readable, take func([]byte) bool) error {
	if err := checkRange(ctx, t, op, src); err != nil {
		return err
	}
	r := startRange(src.stream())
	defer r.stop()
	for {
		chunk, err := r.next(ctx, t)
		if err != nil || !take(chunk) {
			return err
		}
		if chunk == nil {
			r.complete = true
			return nil
		}
	}
}

func checkRange(ctx context.Context, t *uv.Task, op string, src Readable) error {
	if src == nil || src.stream() == nil {
		return uverr.Refuse(op, errNilStream)
	}
	l := src.Loop()
	switch err := l.Check(op); {
	case err != nil:
		return err
	case t == nil || l.CurrentTask() != t:
		return uverr.Refuse(op, uv.ErrWrongTask)
	case ctx == nil:
		return uverr.Refuse(op, uverr.ErrNilContext)
	}
	return nil
}

// A chunkRange reads a stream as a pipe does whose destination holds one chunk.
type chunkRange struct {
	stream   *Stream
	listener events.Listener[[]byte]
	chunk    []byte
	stalled  bool
	complete bool
}

func startRange(s *Stream) *chunkRange {
	r := &chunkRange{stream: s}
	s.state |= errorHeard
	s.extras().piped++ // the body may write to it
	r.listener = s.onData.On(func(p []byte) {
		r.chunk = append(r.chunk, p...)
		r.setStalled(true)
		s.changed()
	})
	return r
}

func (r *chunkRange) setStalled(stalled bool) {
	s := r.stream
	if stalled && !r.stalled {
		s.more.stalls++
	} else if !stalled && r.stalled {
		s.more.stalls--
	}
	r.stalled = stalled
	if s.more.stalls == 0 {
		s.Resume()
	} else {
		s.Pause()
	}
}

// next returns nil at the end of the data.
func (r *chunkRange) next(ctx context.Context, t *uv.Task) (chunk []byte, err error) {
	s := r.stream
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	r.setStalled(false)
	if err := s.waitUntil(ctx, t, func() bool { return r.chunk != nil || s.is(ended|closing) }); err != nil {
		return nil, err
	}
	if r.chunk == nil && !s.is(ended) {
		return nil, s.whyClosed()
	}
	chunk, r.chunk = r.chunk, nil
	return chunk, nil
}

func (r *chunkRange) stop() {
	s := r.stream
	s.onData.Off(r.listener)
	s.more.piped--
	if r.complete {
		s.endWithPeer()
		return
	}
	b := s.Blocking()
	b.owesWrites = true
	_ = b.Close() // fails only if it is closed already
}

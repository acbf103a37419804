package uvhttp

import (
	"strconv"

	"github.com/go-libuv/libuv/internal/fair"
	"github.com/go-libuv/libuv/uv"
)

// The loop's side of a reply: it frames what was written, and puts that on the connection.

// maxGathered is the most of a write that is gathered with what came before it. More would
// cost more to copy than to send apart.
const maxGathered = 32 << 10

// send implements sender. It puts what is held on the connection, and then p. Once it has
// waited, the handler may have returned and the session may be another connection's.
func (w *reply) send(t *uv.Task, p []byte) error {
	if w.over {
		return w.refusal
	}
	s, before := w.session, w.framed
	w.frame(p, false)
	cost := fair.CostOfWriting(int(w.framed - before))
	var err error
	switch {
	case len(p) == 0:
		err = s.flush(t)
	case w.isHead:
		s.flushSoon()
		err = s.flushIfFull(t)
	case len(p) <= maxGathered:
		s.out = append(append(s.out, p...), w.chunkEnd()...)
		s.flushSoon()
		err = s.flushIfFull(t)
	default:
		// Sent alone, a head would wake the client to find no body, and cost it a turn.
		if len(s.out) > 0 {
			s.out, p = append(s.out, p[:maxGathered]...), p[maxGathered:]
		}
		err = s.flushWith(t, p, w.chunkEnd())
	}
	if err != nil || t == nil {
		return err
	}
	w.conn.writing.Spend(w.loop, cost)
	return w.conn.writing.Pause(t)
}

// frame moves the head and what is held to the output, and begins a chunk for next.
func (w *reply) frame(next []byte, last bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	out := &w.session.out
	w.framed += int64(len(w.held) + len(next))
	if !w.committed {
		w.committed = true
		w.commit(out, next, last)
	}
	if !w.isHead {
		if len(w.held) > 0 {
			w.beginChunk(len(w.held))
			*out = append(append(*out, w.held...), w.chunkEnd()...)
		}
		w.beginChunk(len(next))
	}
	w.held = w.held[:0]
}

func (w *reply) beginChunk(size int) {
	if out := &w.session.out; w.chunked && size > 0 {
		*out = append(strconv.AppendInt(*out, int64(size), 16), crlf...)
	}
}

func (w *reply) chunkEnd() string {
	if w.chunked {
		return crlf
	}
	return ""
}

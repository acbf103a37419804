package uvhttp

import (
	"net/http"
	"strconv"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// The loop's side of a reply: it takes turns among the writers, and frames what they write.

// inTurn runs send on the loop, once no other is under way. t is nil in a plain callback.
func (w *reply) inTurn(send func(t *uv.Task) error) error {
	_, err := module.Blocking(w.loop, func(t *uv.Task) (none struct{}, _ error) {
		if err := w.takeTurn(t); err != nil {
			return none, err
		}
		defer w.turn.Unlock()
		if w.refusal != nil { // only the loop writes it
			return none, w.refusal
		}
		return none, send(t)
	})
	return err
}

// maxQueued is how far behind a client may fall when the writer cannot wait for it.
const maxQueued = 1 << 20

func (w *reply) takeTurn(t *uv.Task) error {
	if w.turn == nil {
		w.turn = uv.NewMutex(w.loop)
	}
	switch {
	case w.refusal != nil:
		return w.refusal
	case t != nil:
		return w.turn.Lock(t)
	case w.session.conn.socket.Buffered() <= maxQueued && w.turn.TryLock():
		return nil
	}
	err := core.Refuse("uvhttp: writing to a client that has fallen behind", uvio.ErrWouldWait)
	w.session.conn.socket.CloseWithError(err) // or the reply would have a hole
	return err
}

// copied is the most of a write that is gathered with what came before it. More would
// cost more to copy than to send apart.
const copied = 32 << 10

// send puts what is held on the connection, and then p.
func (w *reply) send(t *uv.Task, p []byte) error {
	s := w.session
	w.frame(p, false)
	switch {
	case w.isHead:
	case len(p) <= copied:
		s.out = append(s.out, p...)
		w.endChunk(len(p))
	default:
		// Sent alone, a head would wake the client to find no body, and cost it a turn.
		rest := p
		if len(s.out) > 0 {
			s.out, rest = append(s.out, p[:copied]...), p[copied:]
		}
		err := s.flush(t, rest)
		if w.endChunk(len(p)); err != nil {
			return err
		}
	}
	s.flushSoon()
	return s.flushIfFull(t)
}

// frame moves the head and what is held to the output, and begins a chunk for next.
func (w *reply) frame(next []byte, last bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	out := &w.session.out
	if !w.committed {
		w.setStatus(http.StatusOK)
		w.committed = true
		w.commit(out, next, last)
	}
	if !w.isHead {
		w.beginChunk(len(w.held))
		*out = append(*out, w.held...)
		w.endChunk(len(w.held))
		w.beginChunk(len(next))
	}
	w.held = w.held[:0]
}

func (w *reply) beginChunk(size int) {
	if out := &w.session.out; w.chunked && size > 0 {
		*out = append(strconv.AppendInt(*out, int64(size), 16), crlf...)
	}
}

func (w *reply) endChunk(size int) {
	if out := &w.session.out; w.chunked && size > 0 {
		*out = append(*out, crlf...)
	}
}

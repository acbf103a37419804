package uvhttp

import (
	"bufio"
	"bytes"
	"net"
	"net/http"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// served is a request as its server sees it. It is found through the context, since
// middleware hides the writer. Its methods are called on the loop.
type served interface {
	upgrade(w http.ResponseWriter) (socket *uvnet.Socket, early []byte, err error)
	onShutdown(fn func()) (remove func())
	lendTo(t *uv.Task) (undo func())
	// abort keeps the client from taking an unfinished reply for a whole one.
	abort()
}

type servedKey struct{}

// servedOf returns nil for a request that was made up, as in a test.
func servedOf(r *http.Request) served {
	request, _ := r.Context().Value(servedKey{}).(served)
	return request
}

const upgradeOp = "uvhttp.Upgrade"

// Upgrade takes a request's connection for another protocol. Call it on the loop; it never
// waits. If middleware has wrapped w, the wrapper needs Hijack or Unwrap.
//
// It sends the reply's head only if the status has been set. early is what the client has
// sent beyond the request, and the rest comes from the socket, which is paused and half open.
//
// The socket outlives the handler, but unlike a hijacked one it stays the server's:
// [Server.Shutdown] waits until it is closed, and [Server.Close] closes it. Use [OnShutdown]
// to learn when to say goodbye.
func Upgrade(w http.ResponseWriter, r *http.Request) (socket *uvnet.Socket, early []byte, err error) {
	request := servedOf(r)
	if request == nil {
		return nil, nil, uverr.Refuse(upgradeOp, http.ErrNotSupported)
	}
	if err := LoopOf(r).Check(upgradeOp); err != nil {
		return nil, nil, err
	}
	return request.upgrade(w)
}

func (w *reply) upgrade(outer http.ResponseWriter) (_ *uvnet.Socket, early []byte, err error) {
	c := w.conn
	switch {
	case w.refusal != nil:
		return nil, nil, w.refusal
	case c.left: // so the socket's new owner would wait for an end that has been emitted
		return nil, nil, uverr.Refuse(upgradeOp, uvio.ErrClosed)
	}
	c.upgraded = true
	if outer == http.ResponseWriter(w) {
		early, err = w.takeConnection()
	} else {
		early, err = hijackThrough(outer)
	}
	if err != nil {
		c.upgraded = c.hijacked
		return nil, nil, err
	}
	c.socket.Pause()
	return c.socket, early, nil
}

// hijackThrough lets each wrapper know that the connection has gone, or refuse.
func hijackThrough(w http.ResponseWriter) (early []byte, err error) {
	_, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return nil, err
	}
	return buffered.Peek(buffered.Reader.Buffered())
}

func (w *reply) Hijack() (socket net.Conn, buffered *bufio.ReadWriter, err error) {
	early, err := module.Blocking(w.loop, func(*uv.Task) ([]byte, error) {
		early, err := w.takeConnection()
		if err == nil {
			socket = w.conn.socket.Conn()
		}
		return early, err
	})
	if err != nil {
		return nil, nil, err
	}
	return socket, bufferHijacked(socket, early), nil
}

// takeConnection ends the server's use of the socket, and returns what the session has read
// beyond the request.
func (w *reply) takeConnection() (early []byte, err error) {
	if w.refusal != nil {
		return nil, w.refusal
	}
	s, c := w.session, w.conn
	w.refuse(http.ErrHijacked)
	if w.head.status != 0 {
		w.frame(nil, false)
	}
	if !c.upgraded {
		// Through this writer, the output is still sent if the hijacker closes at once.
		_, _ = c.socket.QueueWriter().Write(s.out) // flush finds any error
		s.out = s.out[:0]
	}
	if err := s.flush(nil); err != nil {
		return nil, err
	}
	s.clearDeadlines()
	c.giveAway()
	buffered, _ := s.reader.Peek(s.reader.Buffered())
	early = bytes.Join([][]byte{buffered, s.arrived}, nil)
	s.reader.Reset(s)
	s.arrived = nil
	return early, nil
}

func (c *conn) giveAway() {
	c.hijacked = true
	c.timer.Stop()
	c.timer = nil
	c.stopWatchingClient()
	c.socket.SetStallTimeout(0)
	c.socket.OffData()
	if !c.upgraded {
		c.forget()
	}
}

package uvhttp

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// What outlives a bridged handler: its connection, and its listeners for a shutdown.

func (w *bridgedReply) Hijack() (conn net.Conn, buffered *bufio.ReadWriter, err error) {
	early, err := module.Blocking(w.loop, func(t *uv.Task) ([]byte, error) {
		early, err := w.takeConnection(t)
		if err == nil {
			conn = w.socket.Conn()
		}
		return early, err
	})
	if err != nil {
		return nil, nil, err
	}
	return conn, bufferHijacked(conn, early), nil
}

// bufferHijacked puts early in the buffer, where the callers of Hijack look for it.
func bufferHijacked(conn net.Conn, early []byte) *bufio.ReadWriter {
	const usualSize = 4 << 10
	reader := bufio.NewReaderSize(io.MultiReader(bytes.NewReader(early), conn), max(len(early), usualSize))
	_, _ = reader.Peek(len(early))
	return bufio.NewReadWriter(reader, bufio.NewWriter(conn))
}

func (w *bridgedReply) takeConnection(t *uv.Task) (early []byte, err error) {
	switch {
	case w.refusal != nil:
		return nil, w.refusal
	case t == nil:
		return nil, uverr.Refuse("uvhttp: hijacking under a Bridge", uvio.ErrWouldWait)
	}
	w.beginHanded()
	conn, early, err := w.relay.hijack(t)
	if err != nil {
		return nil, err
	}
	w.refuse(http.ErrHijacked)
	w.socket, err = uvnet.WrapConn(w.loop, conn)
	return early, err
}

func (w *bridgedReply) upgrade(outer http.ResponseWriter) (_ *uvnet.Socket, early []byte, err error) {
	early, err = hijackThrough(outer)
	if err != nil {
		return nil, nil, err
	}
	if w.socket == nil { // a wrapper has answered with a connection of its own
		return nil, nil, uverr.Refuse(upgradeOp, http.ErrNotSupported)
	}
	w.upgraded = true
	w.socket.Pause()
	w.socket.OnClose(func(error) { w.removeListeners() })
	return w.socket, early, nil
}

func (w *bridgedReply) onShutdown(fn func()) (remove func()) {
	if w.upgraded && w.socket.Closed() || !w.upgraded && w.refusal == ErrReplyOver { //nolint:errorlint // it is never wrapped
		return func() {}
	}
	remove = w.loop.OnDone(w.shutdown, func(error) { fn() })
	w.listeners = append(w.listeners, remove)
	return remove
}

func (w *bridgedReply) removeListeners() {
	for _, remove := range w.listeners {
		remove()
	}
	w.listeners = nil
}

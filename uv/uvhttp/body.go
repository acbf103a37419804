package uvhttp

import (
	"io"
	"net/http"
	"sync/atomic"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// readInTurn calls read in a task that holds lock. Package http's bodies hold a
// [sync.Mutex] while they wait, so a second task must not get into one.
func readInTurn(l *uv.Loop, lock *uv.Mutex, read func() (int, error)) (int, error) {
	return module.Blocking(l, func(t *uv.Task) (int, error) {
		if t == nil { // even if it would not have to wait this time
			return 0, uverr.Refuse("uvhttp: reading a body", uvio.ErrWouldWait)
		}
		if err := lock.Lock(t); err != nil {
			return 0, err
		}
		defer lock.Unlock()
		return read()
	})
}

// requestBody is the body that a handler reads.
type requestBody struct {
	reply  *reply
	source io.Reader
	lock   *uv.Mutex
	closed atomic.Bool

	unread   int64 // or less than zero if it is chunked
	err      error // io.EOF once all is read
	expected bool  // the client may wait for 100 Continue
}

func (b *requestBody) Read(p []byte) (int, error) {
	if b.closed.Load() {
		return 0, http.ErrBodyReadAfterClose
	}
	return readInTurn(b.reply.loop, b.lock, func() (int, error) {
		if b.closed.Load() {
			return 0, http.ErrBodyReadAfterClose
		}
		b.reply.sendContinue()
		return b.read(p)
	})
}

func (b *requestBody) read(p []byte) (n int, err error) {
	if b.err == nil {
		n, b.err = b.source.Read(p)
		b.unread -= int64(n)
	}
	return n, b.err
}

func (b *requestBody) Close() error {
	b.closed.Store(true)
	return nil
}

// isRead reports whether the next byte on the connection belongs to the next request.
func (b *requestBody) isRead() bool { return b == nil || b.err == io.EOF } //nolint:errorlint // as in package io

// maxDiscarded is how much of an unread body is worth reading to keep the connection.
const maxDiscarded = 256 << 10

// discard closes the body, and reads what is left of it unless that is much.
func (b *requestBody) discard(t *uv.Task) {
	if b == nil {
		return
	}
	b.closed.Store(true)
	if b.expected || b.unread >= maxDiscarded || b.lock.Lock(t) != nil {
		return
	}
	defer b.lock.Unlock()
	if b.err == nil {
		_, b.err = io.CopyN(io.Discard, b.source, maxDiscarded+1)
	}
}

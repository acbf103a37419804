package uvhttp

import (
	"context"
	"errors"
	"io"
	"net/http"
	"runtime"
	"sync/atomic"

	"github.com/go-libuv/libuv/internal/offloop"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// An offLoopBody is one of package http's bodies, for tasks to read.
type offLoopBody struct {
	stream *uvio.Blocking
	ctx    context.Context
	onEnd  func() // may be nil
	ended  atomic.Bool
}

func newOffLoopBody(ctx context.Context, l *uv.Loop, source io.ReadCloser) *offLoopBody {
	return &offLoopBody{stream: offloop.NewReader(l, source).Blocking(), ctx: ctx}
}

func (b *offLoopBody) Read(p []byte) (int, error) {
	defer runtime.KeepAlive(b)
	if b.ended.Load() {
		return 0, io.EOF
	}
	n, err := b.stream.ReadContext(b.ctx, p)
	switch {
	case err == io.EOF: //nolint:errorlint // as in package io
		if !b.ended.Swap(true) && b.onEnd != nil {
			b.onEnd()
		}
	case errors.Is(err, uvio.ErrClosed):
		err = http.ErrBodyReadAfterClose
	}
	return n, err
}

func (b *offLoopBody) Close() error {
	b.ended.Store(false)
	_ = b.stream.Close() // a second one is no error for a body
	return nil
}

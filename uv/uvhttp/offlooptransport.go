package uvhttp

import (
	"context"
	"io"
	"net/http"
	"runtime"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// OffLoopTransport lets tasks use a transport that blocks, such as net/http's with HTTP/2.
// A nil rt is [http.DefaultTransport]. Any goroutine may call it.
//
// As with a [Transport], RoundTrip and a response's body suspend a task, block another
// goroutine, and return [uvio.ErrWouldWait] in a plain callback. rt itself runs on goroutines,
// and reads a request's body there. A task's [net/http/httptrace] hooks run on the loop. The
// loop's end cancels the requests that are left.
func OffLoopTransport(l *uv.Loop, rt http.RoundTripper) http.RoundTripper {
	if rt == nil {
		rt = http.DefaultTransport
	}
	return &offLoopTransport{l, rt}
}

type offLoopTransport struct {
	loop  *uv.Loop
	inner http.RoundTripper
}

func (o *offLoopTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	l, ctx := o.loop, r.Context()
	if err := checkCaller(l); err != nil {
		closeUnsent(l, r.Body)
		return nil, err
	}
	if l.IsCurrent() {
		ctx = traceOnLoop(ctx, l)
	}
	sent := false
	response, err := module.Blocking(l, func(t *uv.Task) (*http.Response, error) {
		sent = true
		return o.roundTrip(ctx, t, r)
	})
	if !sent {
		closeUnsent(l, r.Body)
	}
	return response, err
}

// An answer is a response whose body is closed when its request is cancelled, unless keep is
// called first.
type answer struct {
	response *http.Response
	keep     func() bool
}

func (o *offLoopTransport) roundTrip(ctx context.Context, t *uv.Task, r *http.Request) (response *http.Response, err error) {
	l := o.loop
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		if response == nil { // also as the loop ends
			cancel()
		}
	}()
	answered, resolver := uv.WithResolvers[answer](l)
	defer l.Hold()()
	go func() { // uv.Go would hold the loop after a cancel, and skip a call that has a body to close
		a, err := answer{}, uv.ErrGoexit
		defer func() { resolver.Settle(a, err) }()
		if failure := core.Try(func() { a, err = o.call(r.WithContext(ctx)) }); failure != nil {
			err = failure
		}
	}()
	a, err := answered.AwaitContext(r.Context(), t)
	if err != nil {
		return nil, err
	}
	// The inner transport keeps its own, which would keep an abandoned body from the collector.
	copied := *a.response
	copied.Request = r
	if conn, ok := copied.Body.(io.ReadWriteCloser); ok && copied.StatusCode == http.StatusSwitchingProtocols {
		return upgradeResponse(l, &copied, conn, a.keep, cancel)
	}
	if !hasBody(copied.Body) {
		cancel()
		return &copied, nil
	}
	body := newOffLoopBody(r.Context(), l, cancelOnClose{copied.Body, r.Context(), cancel})
	body.onEnd = func() { copied.Trailer = a.response.Trailer }
	runtime.AddCleanup(body, func(stream *uvio.Blocking) { _ = stream.Close() }, body.stream)
	copied.Body = body
	return &copied, nil
}

func (o *offLoopTransport) call(r *http.Request) (answer, error) {
	response, err := o.inner.RoundTrip(r)
	if err != nil {
		return answer{}, err
	}
	body := response.Body
	return answer{response, context.AfterFunc(r.Context(), func() {
		if body != nil {
			_ = body.Close()
		}
	})}, nil
}

// upgradeResponse parts a connection from its request.
func upgradeResponse(l *uv.Loop, response *http.Response, conn io.ReadWriteCloser, keep func() bool, cancel func()) (*http.Response, error) {
	defer cancel()
	if !keep() {
		return nil, context.Cause(response.Request.Context())
	}
	socket, err := uvnet.WrapConn(l, conn)
	if err != nil {
		return nil, err
	}
	socket.Pause()
	response.Body = newUpgraded(socket, nil)
	return response, nil
}

// cancelOnClose is the body of an answer.
type cancelOnClose struct {
	body   io.Reader
	caller context.Context
	cancel context.CancelFunc
}

func (c cancelOnClose) Read(p []byte) (int, error) {
	n, err := c.body.Read(p)
	if err != nil && err != io.EOF && c.caller.Err() != nil { //nolint:errorlint // as in package io
		err = context.Cause(c.caller) // and not that the body is closed
	}
	return n, err
}

func (c cancelOnClose) Close() error {
	c.cancel()
	return nil
}

// CloseIdleConnections is for [http.Client.CloseIdleConnections].
func (o *offLoopTransport) CloseIdleConnections() {
	if inner, ok := o.inner.(interface{ CloseIdleConnections() }); ok {
		callOffLoop(o.loop, inner.CloseIdleConnections)
	}
}

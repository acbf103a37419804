package uvhttp

import (
	"context"
	"errors"
	"net/http"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
)

// A Handler answers a request. It runs as the task t, so it can await, and must not
// block. A panic is logged, unless it is [http.ErrAbortHandler], and closes that one
// connection.
//
// The request's context ends when the client leaves or the handler returns.
type Handler func(t *uv.Task, w http.ResponseWriter, r *http.Request)

var errForeignRequest = errors.New("the request's context is not from a uvhttp.Server, so the handler has no loop")

// ServeHTTP lets h be mounted in an [http.ServeMux] or behind middleware. Under
// [OnLoop] it runs in the request's own task, and under [OffLoop] in a new one.
func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	const op = "uvhttp.Handler"
	l, ok := r.Context().Value(loopKey{}).(*uv.Loop)
	if !ok {
		panic(core.Refuse(op, errForeignRequest))
	}
	if module.OnLoop(l) {
		h(l.CurrentTask(), w, r)
		return
	}
	_, err := module.Blocking(l, func(t *uv.Task) (struct{}, error) {
		h(t, w, r)
		return struct{}{}, nil
	})
	abortOn(err)
}

// abortOn passes on what ended a handler that ran elsewhere.
func abortOn(err error) {
	if errors.Is(err, uv.ErrStopped) || errors.Is(err, http.ErrAbortHandler) {
		panic(http.ErrAbortHandler)
	}
	if err != nil {
		panic(err)
	}
}

// OnLoop runs h in the request's task. It is for handlers that never block, such as
// an [http.ServeMux]: reading the body and writing the reply only suspend the task.
// It returns nil if h is nil.
func OnLoop(h http.Handler) Handler {
	if h == nil {
		return nil
	}
	return func(_ *uv.Task, w http.ResponseWriter, r *http.Request) { h.ServeHTTP(w, r) }
}

// OffLoop runs h on a goroutine for each request. It is for handlers that block: on
// files, databases, channels or mutexes. It returns nil if h is nil.
func OffLoop(h http.Handler) Handler {
	if h == nil {
		return nil
	}
	return func(t *uv.Task, w http.ResponseWriter, r *http.Request) {
		_, err := uv.Go(t.Loop(), func(context.Context) (struct{}, error) {
			h.ServeHTTP(w, r)
			return struct{}{}, nil
		}).Await(t)
		abortOn(err)
	}
}

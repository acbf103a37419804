package uvhttp

import (
	"context"
	"errors"
	"net/http"
	"runtime"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

// A Handler answers a request. It runs as the task t, so it can await, and must not
// block. A panic is logged, unless it is [http.ErrAbortHandler], and closes that one
// connection.
//
// The request's context is one of the loop's, as from [uv.Loop.WithCancel]. It ends when the
// client leaves or the handler returns.
type Handler func(t *uv.Task, w http.ResponseWriter, r *http.Request)

var errForeignServer = errors.New("the request is from package http's server, so the handler has no loop; see Bridge")

// ServeHTTP lets h be mounted in an [http.ServeMux] or behind middleware. Under
// [OnLoop] it runs in the request's own task, and under [OffLoop] in a new one.
//
// A test can call it with [net/http/httptest]'s request and recorder. h then runs in the
// calling task or, if there is none, on a new loop that stops when h returns.
func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch l := LoopOf(r); {
	case l == nil:
		h.serveMadeUp(w, r)
	case l.IsCurrent():
		h(l.CurrentTask(), w, r)
	default:
		_, err := module.Blocking(l, func(t *uv.Task) (none struct{}, _ error) {
			if request := servedOf(r); request != nil {
				defer request.lendTo(t)()
			}
			h(t, w, r)
			return none, nil
		})
		abortOn(err)
	}
}

// serveMadeUp serves a request that came from no server of ours.
func (h Handler) serveMadeUp(w http.ResponseWriter, r *http.Request) {
	if host, ok := core.CurrentHost().(interface{ Loop() *uv.Loop }); ok {
		h.ServeHTTP(w, withLoop(r, host.Loop()))
		return
	}
	if r.Context().Value(http.ServerContextKey) != nil { // its handlers run at once, and would race
		panic(uverr.Refuse("uvhttp.Handler", errForeignServer))
	}
	abortOn(uv.Run(func(l *uv.Loop) {
		l.Async(func(t *uv.Task) error {
			h(t, w, withLoop(r, l))
			l.Stop()
			return nil
		})
	}))
}

func withLoop(r *http.Request, l *uv.Loop) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), loopKey{}, l))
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
		if LoopOf(r) == nil {
			r = withLoop(r, t.Loop())
		}
		_, err := uv.Go(t.Loop(), func(context.Context) (struct{}, error) {
			growStack()
			h.ServeHTTP(w, r)
			return struct{}{}, nil
		}).Await(t)
		abortOn(err)
	}
}

// growStack gives a new goroutine the stack that any handler needs. Growing costs time for each
// frame that is on the stack, so it is cheapest now, and in one step.
//
//go:noinline
func growStack() {
	var room [4 << 10]byte
	runtime.KeepAlive(&room)
}

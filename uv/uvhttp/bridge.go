package uvhttp

import (
	"context"
	"net/http"
	"sync"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

// Bridge lets any server of net/http's run h on the loop, which gives it HTTP/2, h2c and
// [net/http/httptest]. Any goroutine may call it.
//
// h gets a task, a writer and a body as under a [Server], and only the server's goroutines
// wait for the client. Limits and timeouts are the server's, and h's panic is raised again in
// the server's goroutine. [http.Server.Shutdown] is announced to [OnShutdown].
//
// The bridge does not keep the loop alive between requests: use [uv.Start] or [uv.Loop.Hold].
// When the loop ends, unfinished replies are aborted and new requests get 503.
func Bridge(l *uv.Loop, h Handler) http.Handler {
	const op = "uvhttp.Bridge"
	switch {
	case l == nil || l.Raw() == nil:
		panic(l.Check(op))
	case h == nil:
		panic(uverr.Refuse(op, libuv.ErrNilCallback))
	}
	return &bridge{loop: l, handler: h}
}

type bridge struct {
	loop    *uv.Loop
	handler Handler
	servers sync.Map // of each *http.Server, a context that its Shutdown ends
}

func (b *bridge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	l := b.loop
	if l.IsCurrent() { // there is nothing to cross
		b.handler.ServeHTTP(w, withLoop(r, l))
		return
	}
	reply := newBridgedReply(b.shutdownOf(r), l, w, r)
	defer reply.cancel()
	r = r.WithContext(context.WithValue(context.WithValue(reply.ctx, loopKey{}, l), servedKey{}, reply))
	if l.Post(func() { b.start(reply, r) }) != nil {
		reply.refuseService()
	}
	err := reply.relay.run()
	if r.MultipartForm != nil {
		_ = r.MultipartForm.RemoveAll()
	}
	abortOn(err)
}

func (b *bridge) shutdownOf(r *http.Request) context.Context {
	server, ok := r.Context().Value(http.ServerContextKey).(*http.Server)
	if !ok {
		return context.Background()
	}
	ctx, known := b.servers.Load(server)
	if !known {
		fresh, cancel := context.WithCancel(context.Background())
		server.RegisterOnShutdown(cancel)
		ctx, _ = b.servers.LoadOrStore(server, fresh)
	}
	return ctx.(context.Context)
}

// start runs on the loop.
func (b *bridge) start(w *bridgedReply, r *http.Request) {
	if b.loop.Stopped() {
		w.refuseService()
		return
	}
	uv.AsyncHandle(b.loop, func(t *uv.Task, done uv.Resolver[struct{}]) {
		done.Resolve(struct{}{}) // so that a handler's Goexit is no unhandled rejection
		w.lineage = t.BeginLineage()
		if hasBody(r.Body) {
			body := newOffLoopBody(context.Background(), b.loop, &w.relay.body)
			defer body.Close()
			r.Body = body
		}
		var failure *uv.PanicError
		returned := false
		defer func() {
			switch {
			case failure != nil:
				w.finish(failure)
			case returned:
				w.finish(nil)
			default: // the loop has ended, or the handler has called Goexit
				w.abort()
				w.finish(http.ErrAbortHandler)
			}
		}()
		core.TryInto(&failure, func() { b.handler(t, w, r) })
		returned = true
	})
}

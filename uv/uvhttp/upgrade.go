package uvhttp

import (
	"net/http"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// replyKey is the context key of a request's reply.
type replyKey struct{}

// LoopOf returns the loop that serves r, or nil if there is none. Any goroutine may call it.
func LoopOf(r *http.Request) *uv.Loop {
	l, _ := r.Context().Value(loopKey{}).(*uv.Loop)
	return l
}

// Upgrade takes a request's connection for another protocol.
func Upgrade(w http.ResponseWriter, r *http.Request) (socket *uvnet.Socket, early []byte, err error) {
	const op = "uvhttp.Upgrade"
	own, ok := r.Context().Value(replyKey{}).(*reply)
	if !ok {
		return nil, nil, core.Refuse(op, http.ErrNotSupported)
	}
	if err := module.Check(own.loop, op); err != nil {
		return nil, nil, err
	}
	if own.refusal != nil {
		return nil, nil, own.refusal
	}
	c := own.session.conn
	c.upgraded = true
	_, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		c.upgraded = false
		return nil, nil, err
	}
	c.socket.Pause()
	early, _ = buffered.Peek(buffered.Reader.Buffered())
	return c.socket, early, nil
}

// OnShutdown calls fn when the server of r begins to shut down.
func OnShutdown(r *http.Request, fn func()) (remove func()) {
	own, ok := r.Context().Value(replyKey{}).(*reply)
	if !ok {
		return func() {}
	}
	c := own.session.conn
	c.onShutdown.SetLimit(0)
	remove = module.ListenFor(own.loop, "uvhttp.OnShutdown", &c.onShutdown, fn)
	if c.server.closing {
		c.announceShutdown()
	}
	return remove
}

func (c *conn) announceShutdown() {
	if c.onShutdown.Len() > 0 {
		c.server.loop.NextTick(func() {
			defer c.onShutdown.Clear()
			c.onShutdown.Emit(struct{}{})
		})
	}
}

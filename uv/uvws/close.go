package uvws

import (
	"cmp"
	"fmt"
	"time"

	"github.com/gobwas/ws"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv/events"
)

// shutdownTimeout takes the place of a longer [Config.CloseTimeout] when the server shuts down.
const shutdownTimeout = time.Second

// Close starts the closing handshake, behind all that was sent. It does not wait: the close
// event follows when the peer has answered, or after [Config.CloseTimeout]. Until then the
// peer's messages still arrive; but once 64 KiB of them wait with nobody taking them, the
// rest are dropped to reach its answer. Later calls do nothing.
//
// A reason is cut to 123 bytes, between characters. A code that RFC 6455 does not let an
// endpoint send is refused.
func (c *Conn) Close(code Code, reason string) error {
	const op = "uvws.Close"
	if err := c.loop.Check(op); err != nil {
		return err
	}
	if err := ws.CheckCloseFrameData(ws.StatusCode(code), ""); err != nil {
		return uverr.Refuse(op, fmt.Errorf("the code %d cannot be sent; use NormalClosure, or 4000 to 4999 for one of your own", code))
	}
	if c.isOpen() {
		c.sendClose(code, reason)
		c.limitClosing()
	}
	return nil
}

// goAway closes the connection with 1001 when its server shuts down.
func (c *Conn) goAway() {
	if c.socket.Closed() {
		return
	}
	c.sendClose(GoingAway, "")
	c.startCloseTimer(min(c.limits.closeTimeout, shutdownTimeout))
}

// Terminate closes the socket now, with no handshake. What the system takes at once of the
// frames that were sent still leaves, and no more messages are delivered. Later calls do nothing.
func (c *Conn) Terminate() {
	if module.OwnUnlessStopped(c.loop, "uvws.Terminate") {
		c.held, c.heldBytes, c.dropping = nil, 0, true
		c.abort(nil)
	}
}

// Closed reports whether the connection is closing or closed, so that nothing can be sent.
func (c *Conn) Closed() bool { return !module.OwnUnlessStopped(c.loop, "uvws.Closed") || !c.isOpen() }

// Status returns how the connection ended. It is zero until the close event.
func (c *Conn) Status() Status {
	module.Own(c.loop, "uvws.Status")
	if !c.closeEmitted {
		return Status{}
	}
	return *c.status()
}

// OnError listens for [Status.Err], just before close. If nothing listens, the connection
// just closes: a peer cannot stop the loop.
func (c *Conn) OnError(fn func(err error)) (remove func()) {
	return listen(c, "uvws.OnError", fn, func(more *extras) *events.Emitter[error] { return &more.onError })
}

// OnClose listens for the end of the connection, which follows the last message for a
// listener. If it has ended already, fn is called on the next tick.
func (c *Conn) OnClose(fn func(Status)) (remove func()) {
	const op = "uvws.OnClose"
	module.Accept(c.loop, op, fn != nil)
	listener := c.onClose.Once(fn) // once, since a late listener has the event emitted again
	if c.closeEmitted {
		c.advanceSoon()
	}
	return func() {
		if module.OwnUnlessStopped(c.loop, op) {
			c.onClose.Off(listener)
		}
	}
}

func (c *Conn) status() *Status { return &c.extras().status }

func (c *Conn) isOpen() bool { return !c.closeSent && !c.socket.Closed() }

// whyNotOpen returns the error for a send, or nil if the connection is open.
func (c *Conn) whyNotOpen() error {
	if c.isOpen() {
		return nil
	}
	return cmp.Or(c.status().Err, c.socket.Err(), ErrClosed)
}

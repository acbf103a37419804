package uvws

import (
	"bytes"
	"net"

	"github.com/gobwas/ws"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// A Message is text, which is UTF-8, or binary data.
type Message struct {
	Data []byte
	Text bool
}

// Text returns a text message.
func Text(text string) Message { return Message{Data: []byte(text), Text: true} }

// A Conn is an open WebSocket, from [Accept] or [Dial]. Its methods belong to the loop.
type Conn struct {
	loop        *uv.Loop
	socket      *uvnet.Socket
	subprotocol string
	limits      *limits
	values      uv.Snapshot // of Accept or Dial

	receiver
	sender
	keepAlive
	closing
	advanceScheduled bool
	side             ws.State

	onMessage events.Emitter[Message]
	onClose   events.Emitter[Status]
	more      *extras
}

// extras is the part of a connection that is made on first use, so that an idle one stays small.
type extras struct {
	onPing, onPong events.Emitter[[]byte]
	onDrain        module.Signal
	onError        events.Emitter[error]
	status         Status // as far as it is known
	pendingPong    []byte // the answer to the last ping, while the socket is full; nil if there is none

	change         *uv.Promise[struct{}] // what suspended tasks await, if there are any
	changeResolver uv.Resolver[struct{}]
}

func (c *Conn) extras() *extras {
	if c.more == nil {
		c.more = new(extras)
	}
	return c.more
}

// listen is [module.Listen] for an event of the extras, which it makes only after checking the goroutine.
func listen[T any](c *Conn, op string, fn func(T), event func(*extras) *events.Emitter[T]) (remove func()) {
	module.Own(c.loop, op)
	return module.Listen(c.loop, op, event(c.extras()), fn)
}

// newConn takes charge of a socket whose handshake is over. early came after the handshake.
func newConn(socket *uvnet.Socket, early []byte, side ws.State, subprotocol string, limits *limits) *Conn {
	l := socket.Loop()
	c := &Conn{loop: l, socket: socket, subprotocol: subprotocol, limits: limits, side: side, values: l.Snapshot()}
	c.outbox = outboxOf(l)
	c.startPings()
	if len(early) > 0 {
		c.input = bytes.Clone(early)
	}
	socket.SetHalfOpen(true)
	socket.OnDataBorrowed(c.socketRead)
	socket.OnEnd(c.socketEnded)
	socket.OnClose(c.socketClosed)
	socket.Resume()
	l.NextTick(c.start)
	return c
}

// start runs after the tick in which the socket delivers the data that it held. The socket may
// have ended before the connection listened for that. It has if it delivered nothing, and yet a
// read would not wait.
func (c *Conn) start() {
	c.socket.Compact()
	c.sawClose = c.socket.Closed()
	c.sawEOF = c.sawEOF || c.sawClose || !c.received && c.socket.CanRead()
	c.advance()
}

// advance delivers, closes and emits all that is due; nothing else emits events. It runs as a
// callback of its own, never inside a call from the user.
func (c *Conn) advance() {
	finished := false
	defer func() {
		if !finished { // a listener's panic must not strand the rest
			c.advanceSoon()
		}
	}()
	c.values.Run(func() {
		c.deliverInput()
		c.endOutputIfDue()
		c.emitDrainIfDue()
		c.emitCloseIfDue()
	})
	finished = true
}

// advanceSoon has [Conn.advance] run on the next tick.
func (c *Conn) advanceSoon() {
	if !c.advanceScheduled {
		c.advanceScheduled = true
		c.loop.NextTick(func() {
			c.advanceScheduled = false
			c.advance()
		})
	}
}

// Loop returns the connection's loop. Any goroutine may call it.
func (c *Conn) Loop() *uv.Loop { return c.loop }

// Subprotocol returns the one that the handshake settled, or "". Any goroutine may call it.
func (c *Conn) Subprotocol() string { return c.subprotocol }

// LocalAddr is [uvnet.Socket.LocalAddr].
func (c *Conn) LocalAddr() net.Addr {
	module.Own(c.loop, "uvws.LocalAddr")
	return c.socket.LocalAddr()
}

// RemoteAddr is [uvnet.Socket.RemoteAddr]. Through a proxy, it is the proxy's address.
func (c *Conn) RemoteAddr() net.Addr {
	module.Own(c.loop, "uvws.RemoteAddr")
	return c.socket.RemoteAddr()
}

// Ref makes the connection keep the loop alive, as a new one does.
func (c *Conn) Ref() {
	module.Own(c.loop, "uvws.Ref")
	c.socket.Ref()
}

// Unref lets the loop end while the connection is open and has nothing to write.
func (c *Conn) Unref() {
	module.Own(c.loop, "uvws.Unref")
	c.socket.Unref()
}

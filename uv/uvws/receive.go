package uvws

import (
	"bytes"
	"time"

	"github.com/gobwas/ws"

	"github.com/go-libuv/libuv/internal/fair"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv/events"
	"github.com/go-libuv/libuv/uv/uvio"
)

// receiver is the state of a connection's incoming messages.
type receiver struct {
	decoder *decoder // nil between messages
	input   []byte   // read from the socket, and not yet decoded

	held      []Message // decoded, and not yet taken by a listener or a task
	heldBytes int

	budget     fair.Budget
	lastCharge time.Duration // since epoch; zero between runs of frames

	readers  int32 // calls of Receive and loops over Messages that are under way
	paused   bool
	yielding bool // until the check phase, as the budget is spent
	dropping bool // after Terminate, or once a message found no room after Close
}

// OnMessage listens for messages, which fn may keep. Those that came while there was no
// listener are delivered first, from the next tick.
func (c *Conn) OnMessage(fn func(Message)) {
	module.Accept(c.loop, "uvws.OnMessage", fn != nil)
	c.onMessage.On(fn)
	c.wakeTasks()
	c.advanceSoon()
}

// OffMessage removes every message listener. The connection then holds what arrives, as a
// new one does, so that another listener or a task can take over.
func (c *Conn) OffMessage() {
	if module.OwnUnlessStopped(c.loop, "uvws.OffMessage") {
		c.onMessage.Clear()
	}
}

// Pause stops message events at once. The connection reads a little ahead, and then leaves
// the peer waiting. If it closes meanwhile, what it holds is delivered before close.
func (c *Conn) Pause() {
	module.Own(c.loop, "uvws.Pause")
	c.paused = true
}

// Resume starts message events again, from the next tick.
func (c *Conn) Resume() {
	module.Own(c.loop, "uvws.Resume")
	c.paused = false
	c.advanceSoon()
}

// OnPing listens for the peer's pings, each of which is answered with no help from fn.
func (c *Conn) OnPing(fn func(data []byte)) (remove func()) {
	return listen(c, "uvws.OnPing", fn, func(more *extras) *events.Emitter[[]byte] { return &more.onPing })
}

// OnPong listens for pongs. Those that answer the connection's own pings are empty.
func (c *Conn) OnPong(fn func(data []byte)) (remove func()) {
	return listen(c, "uvws.OnPong", fn, func(more *extras) *events.Emitter[[]byte] { return &more.onPong })
}

// socketRead decodes p where it is, and copies only what must wait.
func (c *Conn) socketRead(p []byte) {
	c.noteReceived()
	if len(c.input) > 0 {
		c.input = append(c.input, p...)
	} else {
		c.input = p
		defer func() { c.input = bytes.Clone(c.input) }()
	}
	c.advance()
}

// deliverInput goes through held messages and then frames, for as long as the user takes
// them and other connections do not have to wait.
func (c *Conn) deliverInput() {
	for !c.yielding && !c.loop.Stopped() {
		delivered := c.deliverNext()
		if !delivered {
			break
		}
		if len(c.input) > 0 || len(c.held) > 0 && c.isFlowing() {
			c.chargeBudget()
			c.yieldIfSpent()
		}
	}
	c.lastCharge = 0
	if len(c.input) > 0 {
		c.socket.Pause()
		return
	}
	c.input = nil
	c.socket.Resume()
	if c.sawEOF {
		c.endInput(AbnormalClosure, ErrNoCloseFrame)
	}
}

// deliverNext emits one held message, or decodes one frame. It returns false if it can do neither.
func (c *Conn) deliverNext() bool {
	switch {
	case len(c.held) > 0 && c.isFlowing():
		c.onMessage.Emit(c.takeHeld())
	case c.inputEnded:
		c.input = nil
		return false
	case len(c.input) > 0 && (!c.isFull() || c.dropping):
		c.decodeFrame()
	case len(c.input) > 0 && c.closeSent && c.readers == 0:
		// Messages that nobody is taking must not hide the peer's close frame.
		c.dropping = true
		c.decodeFrame()
	default:
		return false
	}
	return true
}

func (c *Conn) isFlowing() bool { return c.onMessage.Len() > 0 && (!c.paused || c.sawClose) }

// isFull reports whether so many messages are held that decoding must wait.
func (c *Conn) isFull() bool { return c.heldBytes >= uvio.HighWaterMark && !c.sawClose }

var epoch = time.Now()

// chargeBudget counts the time since its last call in this run of frames. A lone frame, which
// is the usual case, never reads the clock.
func (c *Conn) chargeBudget() {
	now := time.Since(epoch)
	if c.lastCharge != 0 {
		c.budget.Spend(c.loop, now-c.lastCharge)
	}
	c.lastCharge = now
}

func (c *Conn) yieldIfSpent() {
	if c.budget.Spent() {
		c.yielding = true
		c.loop.SetImmediate(func() {
			c.yielding = false
			c.advance()
		})
	}
}

func (c *Conn) decodeFrame() {
	if c.decoder == nil {
		c.decoder = newDecoder(c.side, c.limits.message)
	}
	next, rest, err := c.decoder.next(c.input)
	if err == nil && c.decoder.isIdle() {
		decoders.Put(c.decoder)
		c.decoder = nil
	}
	c.input = rest
	switch {
	case err != nil:
		c.endInput(codeFor(err), err)
	case next.kind == incomplete:
	case next.kind == ws.OpClose:
		c.receiveClose(next.payload)
	case next.kind == ws.OpPing:
		c.answerPing(next.payload)
		if c.more != nil {
			c.more.onPing.Emit(next.payload)
		}
	case next.kind == ws.OpPong:
		if c.more != nil {
			c.more.onPong.Emit(next.payload)
		}
	default:
		c.deliver(Message{Data: next.payload, Text: next.kind == ws.OpText})
	}
}

func (c *Conn) deliver(m Message) {
	switch {
	case c.dropping:
	case c.isFlowing():
		c.onMessage.Emit(m)
	default:
		c.held = append(c.held, m)
		c.heldBytes += memoryOf(m)
		c.wakeTasks()
	}
}

// memoryOf includes a message's place in the queue, so that even empty messages fill it.
func memoryOf(m Message) int { return cap(m.Data) + 64 }

func (c *Conn) takeHeld() Message {
	m := c.held[0]
	c.held[0] = Message{}
	c.held = c.held[1:]
	c.heldBytes -= memoryOf(m)
	if len(c.held) == 0 {
		c.held = nil
	}
	return m
}

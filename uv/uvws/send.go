package uvws

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/gobwas/ws"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv/uvio"
)

// sender is the state of a connection's outgoing frames.
type sender struct {
	outbox    *outbox
	batch     *batch // nil unless frames wait for the check phase
	written   int64  // bytes given to the socket in all
	turnBytes int32  // of the frames of this turn; the outbox lists the connection unless it is zero

	socketFull   bool
	watchesDrain bool // it listens for the socket's drain
	needsDrain   bool // the user was told to wait
}

// Send sends a message. It never waits, and m.Data may be reused at once. The frames that a
// connection is given in one turn of the loop leave together, in the check phase.
//
// ready is false once [uvio.HighWaterMark] bytes are waiting. More can be sent, up to
// [Config.MaxQueuedBytes], but a sender that can wait should do so, with [Conn.OnDrain] or
// [Conn.AwaitDrain].
//
// Text that is not UTF-8 is refused with [ErrNotUTF8]. Once the connection is closing, the
// error is [ErrClosed], or whatever made it fail.
func (c *Conn) Send(m Message) (ready bool, err error) {
	const op = "uvws.Send"
	if err := c.loop.Check(op); err != nil {
		return false, err
	}
	kind := ws.OpBinary
	if m.Text {
		if !utf8.Valid(m.Data) {
			return false, uverr.Refuse(op, ErrNotUTF8)
		}
		kind = ws.OpText
	}
	if err := c.send(kind, m.Data); err != nil {
		return false, err
	}
	ready = c.isReady()
	c.needsDrain = c.needsDrain || !ready
	return ready, nil
}

var errLongPing = errors.New("a ping can carry at most 125 bytes")

// Ping sends a ping with up to 125 bytes, which the peer's pong repeats: see [Conn.OnPong].
// It is not needed to keep a connection alive, or to find that the peer has gone.
func (c *Conn) Ping(data []byte) error {
	const op = "uvws.Ping"
	if err := c.loop.Check(op); err != nil {
		return err
	}
	if len(data) > ws.MaxControlFramePayloadSize {
		return uverr.Refuse(op, errLongPing)
	}
	return c.send(ws.OpPing, data)
}

// Buffered is bufferedAmount: the bytes of frames that the system has not yet been given.
func (c *Conn) Buffered() int {
	module.Own(c.loop, "uvws.Buffered")
	return c.buffered()
}

func (c *Conn) buffered() int { return c.batch.len() + c.socket.Buffered() }

// OnDrain listens for the moment when a connection that [Conn.Send] called full is ready again.
func (c *Conn) OnDrain(fn func()) (remove func()) {
	const op = "uvws.OnDrain"
	module.Own(c.loop, op)
	return module.ListenFor(c.loop, op, &c.extras().onDrain, fn)
}

// isReady counts all of the turn's bytes, even those that are written. Otherwise a sender
// whose peer keeps up would never be told to wait, and would starve the loop.
func (c *Conn) isReady() bool { return !c.socketFull && c.turnBytes < uvio.HighWaterMark }

func (c *Conn) emitDrainIfDue() {
	if c.needsDrain && c.isReady() && c.isOpen() {
		c.needsDrain = false
		c.wakeTasks()
		c.extras().onDrain.Emit(struct{}{})
	}
}

// send queues a frame of the user's.
func (c *Conn) send(kind ws.OpCode, payload []byte) error {
	if !c.isOpen() {
		return c.whyNotOpen()
	}
	if c.socket.Buffered() > c.limits.queued {
		c.abort(fmt.Errorf("%w: Config.MaxQueuedBytes is %d", ErrQueueFull, c.limits.queued))
		return c.whyNotOpen()
	}
	c.sendPendingPong()
	c.queueFrame(kind, payload)
	return c.whyNotOpen()
}

// answerPing answers only the last of the pings that come while the peer is not reading, as
// RFC 6455 allows. So a flood of them takes no memory.
func (c *Conn) answerPing(payload []byte) {
	if c.socketFull {
		c.extras().pendingPong = append([]byte{}, payload...)
		return
	}
	c.sendPendingPong()
	c.queueFrame(ws.OpPong, payload)
}

func (c *Conn) sendPendingPong() {
	if more := c.more; more != nil && more.pendingPong != nil {
		c.queueFrame(ws.OpPong, more.pendingPong)
		more.pendingPong = nil
	}
}

// queueFrame adds a frame to the batch, which it writes whenever that is full. It sends
// nothing after a close frame.
func (c *Conn) queueFrame(kind ws.OpCode, payload []byte) {
	if c.closeSent {
		return
	}
	header := ws.Header{Fin: true, OpCode: kind, Length: int64(len(payload)), Masked: c.side.ClientSide()}
	if header.Masked {
		header.Mask = ws.NewMask()
	}
	headerBytes := ws.HeaderSize(header)
	if c.turnBytes == 0 {
		c.outbox.add(c)
	}
	c.turnBytes = int32(min(int(c.turnBytes)+headerBytes+len(payload), uvio.HighWaterMark))
	if c.batch.len()+headerBytes > maxBatchBytes {
		c.flush()
	}
	c.batch = c.outbox.grow(c.batch, headerBytes+len(payload))
	_ = ws.WriteHeaderBuffer(c.batch, header, c.outbox.header[:]) // a batch takes every write
	done := c.fillBatch(header, payload, 0)
	for done < len(payload) {
		c.flush()
		if !header.Masked { // the rest needs no copy
			c.write(payload[done:])
			break
		}
		c.batch = c.outbox.grow(nil, len(payload)-done)
		done = c.fillBatch(header, payload, done)
	}
	c.outbox.flushIfNeeded()
}

// fillBatch copies as much of payload[from:] as fits, and returns where it stopped.
func (c *Conn) fillBatch(header ws.Header, payload []byte, from int) int {
	b := c.batch
	n := min(len(payload)-from, cap(b.bytes)-len(b.bytes))
	b.bytes = append(b.bytes, payload[from:from+n]...)
	if header.Masked {
		ws.Cipher(b.bytes[len(b.bytes)-n:], header.Mask, from)
	}
	return from + n
}

// flush writes the batch, and calls none of the user's code.
func (c *Conn) flush() {
	if b := c.batch; b != nil {
		c.batch = nil
		c.write(b.bytes)
		c.outbox.release(b)
	}
}

func (c *Conn) write(p []byte) {
	ready, err := c.socket.Send(p)
	c.written += int64(len(p))
	c.socketFull = !ready && err == nil // after an error, the socket is closing
	if c.socketFull && !c.watchesDrain {
		c.watchesDrain = true
		c.socket.OnDrain(c.socketDrained)
	}
}

func (c *Conn) socketDrained() {
	c.socketFull = false
	c.sendPendingPong()
	c.advance()
}

func (c *Conn) endTurn() {
	c.flush()
	c.turnBytes = 0
	if c.needsDrain && c.isReady() {
		c.advanceSoon()
	}
}

package uvws

import (
	"github.com/gobwas/ws"

	"github.com/go-libuv/libuv/internal/expect"
	"github.com/go-libuv/libuv/internal/look"
)

// keepAlive is what a connection knows of whether its peer is still there.
type keepAlive struct {
	timer      *look.Timer  // for the next ping, or else for the closing handshake
	answerWait *expect.Wait // nil unless an answer of the peer is awaited

	// The peer cannot answer a frame before it has read those ahead of it, so one that is
	// behind but still reading gets more time. markProgress sets these.
	taken     int64 // bytes that the peer had taken
	wasBehind bool  // whether more were waiting for it

	pinged   bool // a ping was sent when the timer started
	received bool // bytes have come since then
}

// inFlightBytes may be unacknowledged by a peer that is not behind, but only far away.
const inFlightBytes = 4 << 10

func (c *Conn) startPings() {
	c.timer = look.After(c.loop, c.limits.pingInterval, c.checkAlive)
	c.timer.Unref()
}

// markProgress reports whether the peer was behind at the last mark, and whether it has
// taken more since.
func (c *Conn) markProgress() (wasBehind, advanced bool) {
	c.flush()
	behind := int64(c.socket.Buffered() + look.Unsent(c.socket.Handle()))
	wasBehind, advanced = c.wasBehind, c.written-behind > c.taken
	c.wasBehind, c.taken = behind > inFlightBytes, c.written-behind
	return wasBehind, advanced
}

// checkAlive closes the connection if the last ping went unanswered, and otherwise sends the next.
func (c *Conn) checkAlive() {
	wasBehind, advanced := c.markProgress()
	catchingUp := wasBehind && advanced
	// While the user keeps messages waiting, a pong may be among what has not been read.
	unknown := len(c.input) > 0 && !wasBehind
	if c.pinged && !c.received && !catchingUp && !unknown {
		c.abort(ErrNoPong)
		return
	}
	c.queueFrame(ws.OpPing, nil)
	c.flush() // or a busy turn would use up the time that the peer has to answer
	c.pinged, c.received = true, false
	c.timer.Refresh()
	c.expectAnswer()
}

// expectAnswer keeps a virtual clock from running out the timer before a real peer can answer.
func (c *Conn) expectAnswer() {
	c.stopExpecting()
	c.answerWait = &expect.Wait{On: c.socket.Handle()}
	expect.Of(c.loop).Begin(c.answerWait)
}

func (c *Conn) stopExpecting() {
	if c.answerWait != nil {
		expect.Of(c.loop).End(c.answerWait)
		c.answerWait = nil
	}
}

func (c *Conn) noteReceived() {
	c.received = true
	if !c.closeTimerSet { // the closing handshake needs more than a sign of life
		c.stopExpecting()
	}
}

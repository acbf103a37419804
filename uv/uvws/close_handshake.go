package uvws

import (
	"cmp"
	"time"

	"github.com/gobwas/ws"

	"github.com/go-libuv/libuv/internal/look"
)

// closing is the state of a connection's closing handshake. Either side sends a close frame,
// the other answers, and both end their side of the socket, which then closes itself.
type closing struct {
	answer Code // of our close frame, once input is over; AbnormalClosure to send none

	closeSent     bool // our close frame was sent or skipped, and no frame may follow
	closeTimerSet bool // the timer is now for closing, and no longer for pings
	sawEOF        bool // the socket has no more data
	inputEnded    bool // no more frames are decoded
	outputEnded   bool // our side of the socket was ended
	sawClose      bool // the socket has emitted close
	errorEmitted  bool
	closeEmitted  bool
}

func (c *Conn) sendClose(code Code, reason string) {
	if code != AbnormalClosure {
		c.queueFrame(ws.OpClose, closePayload(code, reason))
	}
	c.closeSent = true
	c.wakeTasks()
	c.advanceIfWaitingForReaders()
}

func (c *Conn) receiveClose(payload []byte) {
	code, reason, err := parseClose(payload)
	if err != nil {
		c.endInput(codeFor(err), err)
		return
	}
	c.status().Code, c.status().Reason = code, reason
	c.endInput(code, nil)
}

// endInput follows the peer's close frame, its first bad frame, or the end of its data. What
// it sends after that is read and dropped: closing with data unread would reset the
// connection, and could destroy our last frames.
func (c *Conn) endInput(answer Code, err error) {
	if c.inputEnded {
		return
	}
	c.inputEnded, c.answer, c.decoder = true, answer, nil
	c.status().Err = cmp.Or(c.status().Err, c.socket.Err(), err)
	c.limitClosing()
}

// endOutputIfDue sends our close frame and ends the socket, once input is over and the user has
// had the chance to reply to the last messages.
func (c *Conn) endOutputIfDue() {
	beingTaken := len(c.held) > 0 && (c.onMessage.Len() > 0 || c.readers > 0)
	if c.inputEnded && !beingTaken {
		c.endOutput()
	}
}

func (c *Conn) endOutput() {
	if c.outputEnded || c.socket.Closed() {
		return
	}
	c.outputEnded = true
	c.sendClose(c.answer, "")
	c.flush()
	c.socket.End()
}

// limitClosing starts the timer for the closing handshake, unless that has started.
func (c *Conn) limitClosing() {
	if !c.closeTimerSet && !c.socket.Closed() {
		c.startCloseTimer(c.limits.closeTimeout)
	}
}

func (c *Conn) startCloseTimer(d time.Duration) {
	c.closeTimerSet = true
	c.markProgress()
	c.timer.Stop()
	c.timer = look.After(c.loop, d, c.checkClosing)
	c.expectAnswer()
}

// checkClosing is the close timer's callback. A peer that is still reading gets more time.
func (c *Conn) checkClosing() {
	wasBehind, advanced := c.markProgress()
	switch {
	case c.inputEnded && !c.outputEnded:
		c.endOutput() // the user has kept the peer waiting long enough
		c.timer.Refresh()
	case wasBehind && advanced:
		c.timer.Refresh()
	case c.inputEnded && c.socket.Buffered() == 0:
		c.abort(nil) // only the end of the peer's side is missing
	default:
		c.abort(ErrCloseTimeout)
	}
}

// abort closes the socket, for err if that is not nil.
func (c *Conn) abort(err error) {
	c.flush()
	if !c.socket.Closed() {
		c.status().Err = cmp.Or(c.status().Err, err)
		c.socket.CloseWithError(err)
	}
	c.timer.Stop()
}

func (c *Conn) socketEnded() {
	c.sawEOF = true
	c.advance()
}

func (c *Conn) socketClosed(error) {
	c.sawEOF, c.sawClose = true, true
	c.advance()
}

func (c *Conn) emitCloseIfDue() {
	if !c.sawClose || !c.inputEnded || c.yielding || c.loop.Stopped() {
		return
	}
	c.timer.Stop()
	c.stopExpecting()
	c.status().Code = cmp.Or(c.status().Code, AbnormalClosure)
	if !c.errorEmitted && c.status().Err != nil {
		c.errorEmitted = true
		c.extras().onError.Emit(c.status().Err)
	}
	c.closeEmitted = true
	c.wakeTasks()
	c.onClose.Emit(*c.status())
}

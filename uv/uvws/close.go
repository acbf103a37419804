package uvws

import (
	"cmp"
	"fmt"
	"time"

	"github.com/gobwas/ws"

	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv/events"
)

// closing is a connection's way from open to closed. Either side sends a close frame, the
// other answers, both end their side of the socket, and that closes itself.
type closing struct {
	answer Code // for the close frame that follows the end of input; AbnormalClosure for none

	closeSent     bool // or else none will be; no frame follows
	closeTimerSet bool // in place of the timer for pings
	sawEOF        bool // the socket has no more data
	inputOver     bool // no more frames are decoded
	hungUp        bool // our side of the socket was ended
	socketGone    bool
	errorEmitted  bool
	closeEmitted  bool
}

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
		c.awaitPeer()
	}
	return nil
}

// goAway is for the server's shutdown.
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
	listener := c.onClose.Once(fn) // as the event is emitted again for each that comes late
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

// whyNotOpen returns nil if it is.
func (c *Conn) whyNotOpen() error {
	if c.isOpen() {
		return nil
	}
	return cmp.Or(c.status().Err, c.socket.Err(), ErrClosed)
}

func (c *Conn) sendClose(code Code, reason string) {
	if code != AbnormalClosure {
		c.queueFrame(ws.OpClose, closePayload(code, reason))
	}
	c.closeSent = true
	c.wakeTasks()
	c.advanceIfWaitingForReaders()
}

func (c *Conn) closeFrameCame(payload []byte) {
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
	if c.inputOver {
		return
	}
	c.inputOver, c.answer, c.decoder = true, answer, nil
	c.status().Err = cmp.Or(c.status().Err, c.socket.Err(), err)
	c.awaitPeer()
}

// hangUpIfDue answers the end of input, once the user could reply to the messages before it.
func (c *Conn) hangUpIfDue() {
	beingTaken := len(c.held) > 0 && (c.onMessage.Len() > 0 || c.readers > 0)
	if c.inputOver && !beingTaken {
		c.hangUp()
	}
}

func (c *Conn) hangUp() {
	if c.hungUp || c.socket.Closed() {
		return
	}
	c.hungUp = true
	c.sendClose(c.answer, "")
	c.flush()
	c.socket.End()
}

// awaitPeer limits the time that the rest of the closing may take.
func (c *Conn) awaitPeer() {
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

func (c *Conn) checkClosing() {
	wasBehind, advanced := c.markProgress()
	switch {
	case c.inputOver && !c.hungUp:
		c.hangUp() // the user has kept the peer waiting long enough
		c.timer.Refresh()
	case wasBehind && advanced:
		c.timer.Refresh()
	case c.inputOver && c.socket.Buffered() == 0:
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
	c.sawEOF, c.socketGone = true, true
	c.advance()
}

func (c *Conn) emitCloseIfDue() {
	if !c.socketGone || !c.inputOver || c.yielding || c.loop.Stopped() {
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

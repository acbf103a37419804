package uvhttp

import (
	"net/http"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// An outbox holds a loop's finished replies until the check phase. Running the handlers
// together and then the writes keeps each in the processor's caches, which saves about a
// tenth of a small request's time.
type outbox struct {
	loop    *uv.Loop
	bytes   buffer
	held    []heldOutput
	since   time.Time
	onCheck func()
	due     bool

	date       buffer // the Date field
	dateSecond int64
	dateFresh  bool // the clock has been read since the last flush
}

// A heldOutput says whose the next size bytes of an outbox are.
type heldOutput struct {
	conn *conn
	size int
}

// Once a reply has waited this long, it goes out before the next handler starts.
const longestHold = 200 * time.Microsecond

func outboxOf(l *uv.Loop) *outbox {
	o := uv.Shared[outbox](l)
	if o.loop == nil {
		o.loop, o.onCheck = l, func() {
			o.due = false
			o.flush()
		}
		l.AddCleanup(o.flush)
	}
	return o
}

// take reports whether it has copied the replies.
func (o *outbox) take(c *conn, replies []byte) bool {
	if len(replies) == 0 || len(o.bytes)+len(replies) > uvio.HighWaterMark || c.socket.Buffered() > 0 {
		return false
	}
	if len(o.held) == 0 {
		o.since = time.Now()
	}
	o.bytes, o.held, c.inOutbox = append(o.bytes, replies...), append(o.held, heldOutput{c, len(replies)}), true
	o.flushInCheckPhase()
	return true
}

func (o *outbox) flushInCheckPhase() {
	if !o.due {
		o.due = true
		o.loop.SetImmediate(o.onCheck)
	}
}

// dateField reads the clock once for the replies that go out together, and formats it
// once a second.
func (o *outbox) dateField() []byte {
	if !o.dateFresh {
		o.dateFresh = true
		o.flushInCheckPhase()
		if now := time.Now(); now.Unix() != o.dateSecond {
			o.dateSecond, o.date = now.Unix(), o.date[:0]
			appendField(&o.date, "Date: ", now.UTC().Format(http.TimeFormat))
		}
	}
	return o.date
}

// flushBefore precedes anything else that is done to c. It also ends a hold that has been long.
func (o *outbox) flushBefore(c *conn) {
	if c.inOutbox || len(o.held) > 0 && time.Since(o.since) > longestHold {
		o.flush()
	}
}

func (o *outbox) flush() {
	rest := o.bytes
	for _, h := range o.held {
		_, _ = h.conn.socket.Send(rest[:h.size]) // an error closes the socket
		h.conn.inOutbox, rest = false, rest[h.size:]
	}
	clear(o.held)
	o.bytes, o.held, o.dateFresh = o.bytes[:0], o.held[:0], false
}

package uvio

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/go-libuv/libuv/internal/look"
)

// SetDeadline sets both deadlines.
func (b *Blocking) SetDeadline(t time.Time) error {
	return b.setDeadlines(t, &b.readDeadline, &b.writeDeadline)
}

// SetReadDeadline is that of [net.Conn].
func (b *Blocking) SetReadDeadline(t time.Time) error { return b.setDeadlines(t, &b.readDeadline) }

// SetWriteDeadline is that of [net.Conn].
func (b *Blocking) SetWriteDeadline(t time.Time) error { return b.setDeadlines(t, &b.writeDeadline) }

func (b *Blocking) setDeadlines(t time.Time, deadlines ...*deadline) error {
	if b.closed.Load() {
		return ErrClosed
	}
	for _, d := range deadlines {
		d.set(t)
	}
	if l := b.stream.loop; l.IsCurrent() {
		b.heedDeadlines()
	} else {
		_ = l.Post(b.heedDeadlines) // a loop that has stopped has nobody waiting
	}
	return nil
}

func (b *Blocking) heedDeadlines() {
	b.wake()
	b.heedWriteDeadline()
}

// A deadline is a moment that any goroutine may set, as a time since epoch. Zero
// is never.
type deadline struct{ at atomic.Int64 }

var epoch = time.Now()

const longAgo = -1

func (d *deadline) set(t time.Time) {
	if t.IsZero() {
		d.at.Store(0)
	} else {
		d.at.Store(int64(max(t.Sub(epoch), 1)))
	}
}

func (d *deadline) passed() bool {
	at := time.Duration(d.at.Load())
	return at != 0 && at <= time.Since(epoch)
}

// An alarm is the timer of a wait that has a deadline.
type alarm struct {
	at    int64
	timer *look.Timer
}

// follow keeps the alarm set for d, and reports whether the wait should end: because the
// alarm has rung, or d has been moved into the past.
func (a *alarm) follow(b *Blocking, d *deadline) (over bool) {
	at := d.at.Load()
	if at == a.at {
		return false
	}
	a.stop()
	if at == 0 || d.passed() {
		return at != 0
	}
	// A timer rounds both its start and its delay down.
	const rounding = 2 * time.Millisecond
	left := min(time.Duration(at)-time.Since(epoch), math.MaxInt64-rounding)
	a.at, a.timer = at, look.After(b.stream.loop, left+rounding, func() {
		d.at.CompareAndSwap(at, longAgo) // the loop's time may be virtual
		b.heedDeadlines()
	})
	return false
}

func (a *alarm) stop() {
	a.timer.Stop()
	*a = alarm{}
}

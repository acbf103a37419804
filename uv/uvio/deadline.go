package uvio

import (
	"sync/atomic"
	"time"

	"github.com/go-libuv/libuv/uv"
)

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

// arm returns a timer that wakes b at the deadline, or nil if there is none.
func (d *deadline) arm(l *uv.Loop, b *Blocking) *uv.Timer {
	at := d.at.Load()
	if at == 0 {
		return nil
	}
	// A timer rounds both its start and its delay down.
	const rounding = 2 * time.Millisecond
	left := time.Duration(at) - time.Since(epoch)
	if left > uv.MaxDelay-rounding {
		return l.SetTimeout(uv.MaxDelay, b.wake)
	}
	return l.SetTimeout(left+rounding, func() {
		d.at.CompareAndSwap(at, longAgo) // the loop's time may be virtual
		b.wake()
	})
}

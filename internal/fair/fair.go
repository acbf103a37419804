// Package fair keeps one busy connection from holding up the loop. Code whose peer keeps
// up never has to wait, so it counts its work against a budget, and pauses when that is
// spent.
package fair

import (
	"time"

	"github.com/go-libuv/libuv/uv"
)

// Share is how much work a [Budget] allows in one turn of the loop.
const Share = 8 * time.Millisecond

// A Budget counts work until the loop turns. The zero value is ready.
type Budget struct{ used time.Duration }

// Spend counts work that took, or is thought to take, cost.
func (b *Budget) Spend(l *uv.Loop, cost time.Duration) {
	// Light use is not worth an immediate, so it carries over to later turns, up to a share.
	if b.used < Share && b.used+cost >= Share {
		l.SetImmediate(func() { b.used = 0 }).Unref()
		b.used = Share
	}
	b.used += cost
}

// Spent reports whether the work should pause until the check phase. It is so after one
// to two shares in a turn.
func (b *Budget) Spent() bool { return b.used >= 2*Share }

// Pause suspends t until the check phase, if the budget is spent.
func (b *Budget) Pause(t *uv.Task) error {
	if !b.Spent() {
		return nil
	}
	refilled, r := uv.WithResolvers[struct{}](t.Loop())
	t.Loop().SetImmediate(func() { r.Resolve(struct{}{}) })
	_, err := refilled.Await(t)
	return err
}

// CostOfWriting is on the low side, since a task that pauses in a write may hold a lock:
// a budget lasts for at least 8 MB or 30,000 writes.
func CostOfWriting(bytes int) time.Duration { return time.Duration(max(bytes, 256)) }

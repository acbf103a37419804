package uvio

import (
	"github.com/go-libuv/libuv/internal/fair"
	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/uv"
)

// A writeQueue is all that waits for a busy device, in the order that it came. A writer
// that does not wait leaves a copy of its bytes. One that waits lends its own, and is
// woken alone, when they are written.
type writeQueue struct {
	copies  backlog
	written int64 // how many bytes have left copies
	waiters queue.List[*waiter]
	budget  fair.Budget
}

// A waiter is a task's write.
type waiter struct {
	place   queue.Element[*waiter]
	after   int64  // its turn comes when the queue's written has reached this
	rest    []byte // what the device has not taken
	started bool   // the device has taken some
	queued  bool
	done    uv.Resolver[struct{}]
}

func (q *writeQueue) add(w *waiter) {
	w.place.Value, w.after, w.queued = w, q.written+int64(q.copies.bytes), true
	q.waiters.Push(&w.place)
}

func (q *writeQueue) remove(w *waiter) {
	if w.queued {
		w.queued = false
		q.waiters.Remove(&w.place)
	}
}

func (q *writeQueue) firstWaiter() *waiter {
	if first := q.waiters.First(); first != nil {
		return first.Value
	}
	return nil
}

// failWaiters takes back what the waiters have lent. The copies stay.
func (q *writeQueue) failWaiters(err error) {
	for w := q.firstWaiter(); w != nil; w = q.firstWaiter() {
		q.remove(w)
		w.done.Reject(err)
	}
}

// writeQueued feeds the device from the queue, until one is busy or the other is empty.
func (s *Stream) writeQueued() error {
	q := &s.more.unsent
	for !s.is(busy) {
		w := q.firstWaiter()
		if q.copies.bytes == 0 && (w == nil || !w.started) {
			s.state &^= sending
		}
		var err error
		switch {
		case w == nil && q.copies.bytes == 0:
			return nil
		case w == nil:
			err = s.offerCopies(int64(q.copies.bytes))
		case w.after > q.written:
			err = s.offerCopies(w.after - q.written)
		case len(w.rest) > 0:
			var n int
			n, err = s.offerFairly(w.rest)
			w.rest, w.started = w.rest[n:], w.started || n > 0
		default:
			q.remove(w)
			w.done.Resolve(struct{}{})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Stream) offerCopies(most int64) error {
	q := &s.more.unsent
	front := q.copies.front()
	n, err := s.offer(front[:min(int64(len(front)), most)])
	if err == nil {
		q.copies.discard(n)
		q.written += int64(n)
	}
	return err
}

// offerFairly is offer for a writer that can wait. One whose peer keeps up never would,
// so once its budget is spent the stream acts as if the device were busy, until the
// check phase.
func (s *Stream) offerFairly(p []byte) (total int, err error) {
	const piece = 1 << 20
	budget := &s.extras().unsent.budget
	for total < len(p) && err == nil && !s.is(busy) {
		if budget.Spent() {
			s.state |= busy
			s.more.inDevice = len(p) - total
			s.loop.SetImmediate(func() { (*Feed)(s).Flushed(nil) })
			break
		}
		var n int
		n, err = s.offer(p[total:min(total+piece, len(p))])
		total += n
		budget.Spend(s.loop, fair.CostOfWriting(n))
	}
	return total, err
}

// offer gives the device as much of p as it takes without waiting.
func (s *Stream) offer(p []byte) (total int, err error) {
	for total < len(p) && (!s.is(busy) || s.is(inPlace)) {
		n, isBusy, err := s.device.Write((*Feed)(s), p[total:])
		total += n
		if err != nil {
			s.failWrite(err)
			return total, err
		}
		if isBusy {
			s.state |= busy
			s.extras().inDevice += n // as in Node, all of a write counts until it is over
			s.watchPeer()
		}
	}
	return total, nil
}

func (s *Stream) flushed(err error) {
	if err != nil {
		s.failWrite(err)
		return
	}
	more := s.more
	s.state &^= busy
	more.inDevice = 0
	s.noteActivity()
	more.stall.noteProgress()
	if s.writeQueued() != nil {
		return
	}
	if !s.is(busy) {
		more.blocking.allWritten()
	}
	s.changed()
	s.shutDownIfFlushed()
	if s.is(needsDrain) && !s.is(ending|closing|sending) {
		s.state &^= needsDrain
		more.onDrain.Emit(struct{}{})
	}
}

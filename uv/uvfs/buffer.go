package uvfs

import (
	"errors"
	"time"

	"github.com/go-libuv/libuv"
)

// A buffer is bytes that a file has copied, to write them later. No promise waits for it,
// so a failure ends all writing: what came after would leave a gap.
type buffer struct {
	transfer
	// acknowledged is how many of the bytes an [io.Writer] has reported as written.
	acknowledged int
}

// maxAcknowledged is how far a Writer may get ahead of a FIFO or a device.
const maxAcknowledged = 16 << 20

// patience is how long the loop's thread waits for a file that takes nothing.
var patience = 5 * time.Second

var (
	errStalled = refuse(libuv.ETIMEDOUT, "the file's reader takes nothing, and the loop cannot wait for it any longer")
	errUnread  = refuse(libuv.EPIPE, "closed before the file's reader had taken all that was written")
)

// writeLater queues a copy of p. It returns the operation for the loop to adopt, or nil if
// p has joined an earlier one. Any goroutine may call it.
func (f *File) writeLater(p []byte, from position, acknowledged int) (*operation, error) {
	q := &f.inOrder
	q.mu.Lock()
	defer q.mu.Unlock()
	if f.closing.Load() {
		return nil, pathError("write", f.name, errClosed)
	}
	f.acknowledged.Add(int64(acknowledged))
	if last := q.unfinished.Back(); last != nil && !from.fixed {
		op := last.Value.(*operation)
		if b := op.buffer; b != nil && !op.begun && !b.from.fixed && len(b.data)+len(p) <= largestChunk {
			b.data, b.acknowledged = append(b.data, p...), b.acknowledged+acknowledged
			return nil, nil
		}
	}
	b := &buffer{transfer{data: append(f.spare[:0], p...), from: from}, acknowledged}
	f.spare = nil
	op := &operation{verb: "write", effect: changes, buffer: b, settle: f.bufferSettled}
	op.perform = func() error {
		before := b.count
		err := f.withRaw(b.write)
		f.progress.Add(int64(b.count - before))
		return err
	}
	op.queued = q.unfinished.PushBack(op)
	return op, nil
}

// bufferFinished is called with the queue's lock.
func (f *File) bufferFinished(op *operation) {
	b := op.buffer
	f.acknowledged.Add(-int64(b.acknowledged))
	if errors.Is(op.err, errAbandoned) && b.acknowledged > 0 {
		op.err = pathError("write", f.name, errUnread)
		f.broken.Store(new(op.err))
	}
	f.breakOn(op.err)
	if cap(b.data) <= largestChunk {
		f.spare = b.data
	}
	b.data = nil
}

func (f *File) bufferSettled(err error) {
	if f.stream != nil {
		f.stream.written(err)
	}
}

// loss returns why accepted bytes were not written, unless the user has been told or has
// asked for that.
func (f *File) loss() error {
	err := f.brokenBy()
	if f.reported || errors.Is(err, errAbandoned) {
		return nil
	}
	return err
}

// writeInPlace writes p on the calling goroutine, behind all that is queued. It needs
// neither the loop nor the pool. What a FIFO or a device does not take at once is left
// with the loop.
func (f *File) writeInPlace(p []byte, from position) (int, error) {
	onLoop := f.loop.IsCurrent()
	if err := f.drainTo(maxAcknowledged, onLoop); err != nil {
		return 0, err
	}
	t := transfer{data: p, from: from}
	left, err := f.writeOrQueue(&t)
	switch {
	case err != nil:
		return t.count, err
	case left == nil:
	case onLoop:
		f.inOrder.adopt(left)
	default:
		_ = f.loop.Post(func() { f.inOrder.adopt(left) })
	}
	if !onLoop && f.loop.Stopped() { // which may be past finishing the queue
		err = f.drainTo(0, false)
	}
	return len(p), err
}

func (f *File) writeOrQueue(t *transfer) (left *operation, err error) {
	f.inOrder.turn.Lock()
	defer f.inOrder.turn.Unlock()
	if f.closing.Load() {
		return nil, pathError("write", f.name, errClosed)
	}
	if f.inOrder.catchUpInTurn(nil) {
		if err := f.withRaw(t.write); !wouldBlock(err) {
			return nil, pathError("write", f.name, err)
		}
	}
	rest := t.data[t.count:]
	return f.writeLater(rest, t.from.after(t.count), len(rest))
}

// drainTo blocks until no more than limit acknowledged bytes are unwritten.
func (f *File) drainTo(limit int64, onLoop bool) error {
	if f.acknowledged.Load() <= limit {
		return nil
	}
	if !f.catchUpUntil(func() bool { return f.acknowledged.Load() <= limit }, onLoop) {
		f.breakOn(pathError("write", f.name, errStalled))
		f.inOrder.catchUp(nil) // which now fails them all
	}
	return f.brokenBy()
}

// catchUpUntil performs what is queued, and sleeps while the file is not ready, until
// nothing is left or that is enough. It reports false if the file has taken nothing for too
// long: the reader may be waiting for this very loop.
func (f *File) catchUpUntil(enough func() bool, onLoop bool) bool {
	progress, since := f.progress.Load(), time.Now()
	for !f.inOrder.catchUp(nil) && !enough() {
		if now := f.progress.Load(); now != progress {
			progress, since = now, time.Now()
		}
		idle := time.Since(since)
		if idle > patience && (onLoop || f.loop.Stopped()) {
			return false
		}
		time.Sleep(min(max(idle/4, 50*time.Microsecond), reopenDelay))
	}
	return true
}

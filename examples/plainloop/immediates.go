package plainloop

import (
	"slices"

	"github.com/go-libuv/libuv/uv/looptest"
)

type immediate struct {
	loop               *loop
	fn                 func()
	done, unreferenced bool
}

func (l *loop) SetImmediate(fn func()) looptest.Scheduled {
	im := &immediate{loop: l, fn: l.bind(fn)}
	l.immediates = append(l.immediates, im)
	im.count(+1)
	return im
}

// count keeps the loop's count of the immediates that keep it alive.
func (im *immediate) count(change int) {
	if !im.done && !im.unreferenced {
		im.loop.refImmediates += change
	}
}

func (im *immediate) Stop() (pending bool) {
	pending = !im.done
	im.finish()
	return pending
}

func (im *immediate) finish() {
	im.count(-1)
	im.done = true
}

func (im *immediate) Unref() {
	im.count(-1) // once, since count then ignores it
	im.unreferenced = true
}

func (im *immediate) Ref() {
	if im.unreferenced {
		im.unreferenced = false
		im.count(+1) // unless it is done
	}
}

func (im *immediate) HasRef() bool {
	return !im.unreferenced && !im.done
}

// runImmediates is the check phase.
func (l *loop) runImmediates() {
	l.checkpoint() // for what a throw left queued
	for l.runBatch(take(&l.immediates)) {
	}
}

// runBatch reports whether the last immediate threw. Node then goes on with the
// next batch.
func (l *loop) runBatch(batch []*immediate) (threw bool) {
	for _, im := range batch {
		if l.stopped() {
			return false
		}
		if !im.done {
			im.finish() // before its callback
			threw = !l.callback(im.fn)
		}
	}
	return threw
}

func (l *loop) CloseHandle(fn func()) error {
	l.closing = append(l.closing, l.bind(fn))
	return nil
}

// runCloses is the close phase.
func (l *loop) runCloses() {
	closed := take(&l.closing)
	for _, onClose := range slices.Backward(closed) {
		l.callback(onClose)
	}
}

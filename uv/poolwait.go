package uv

import (
	"fmt"
	"sync"
	"time"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/pool"
)

var errPoolDeadlock = fmt.Errorf("%w: every thread of the pool is in a job that waits for the pool; "+
	"give a function that waits to uv.Go, not uv.Work", ErrDeadlock)

// A poolWait is a Call from a pool job, which holds its thread meanwhile. If every
// thread is held so, and each Call has a request in the pool's queue, none will ever
// return. Then the requests of one are cancelled, so that it fails and the rest go on.
type poolWait struct {
	key localKey // is in the scope of the Call's task, and so of its requests

	// Guarded by poolWaits.
	timer     *time.Timer
	stuck     int // how many looks in a row have found it so
	cancelled bool
}

var poolWaits = struct {
	sync.Mutex
	all map[*poolWait]struct{}
}{all: map[*poolWait]struct{}{}}

// A Call is looked at this often. One look may find a request that is done already.
const poolLookPeriod, stuckLooks = 20 * time.Millisecond, 2

// beginPoolWait returns nil unless the caller is a pool job.
func beginPoolWait(l *Loop) *poolWait {
	if !pool.InJob() {
		return nil
	}
	poolWaits.Lock()
	defer poolWaits.Unlock()
	w := new(poolWait)
	poolWaits.all[w] = struct{}{}
	w.timer = time.AfterFunc(poolLookPeriod, func() { l.post(func() { w.look(l) }) })
	if len(poolWaits.all) < pool.Size() {
		w.timer.Stop()
		return w
	}
	for other := range poolWaits.all {
		other.stuck = 0
		other.timer.Reset(poolLookPeriod)
	}
	return w
}

// end returns the Call's error, with the reason if its requests were cancelled.
func (w *poolWait) end(err error) error {
	poolWaits.Lock()
	defer poolWaits.Unlock()
	w.timer.Stop()
	delete(poolWaits.all, w)
	if w.cancelled && err != nil {
		return fmt.Errorf("%w: %w", err, errPoolDeadlock)
	}
	return err
}

func (w *poolWait) look(l *Loop) {
	poolWaits.Lock()
	defer poolWaits.Unlock()
	if _, waiting := poolWaits.all[w]; !waiting || len(poolWaits.all) < pool.Size() {
		return
	}
	w.timer.Reset(poolLookPeriod)
	requests := w.requests(l)
	w.stuck++
	if len(requests) == 0 {
		w.stuck = 0
	}
	for other := range poolWaits.all {
		if other.stuck < stuckLooks {
			return
		}
	}
	w.stuck, w.cancelled = 0, true
	for _, request := range requests {
		_ = request.Cancel() // no thread can have begun it
	}
}

func (w *poolWait) requests(l *Loop) (found []*core.Object) {
	for request, in := range l.core.PoolRequests() {
		if s, ok := in.(*scope); ok && s.find(&w.key) != nil {
			found = append(found, request)
		}
	}
	return found
}

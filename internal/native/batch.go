package native

/*
#cgo nocallback gouv_batch_add
#cgo nocallback gouv_queue_batch
#cgo nocallback gouv_queue_transfer
#include "uv.h"
*/
import "C"

import (
	"container/list"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
)

const (
	// A transfer of more bytes would keep the others of a batch waiting.
	maxBatched = 128 << 10
	// After a batch that was slow or had to be scattered, this many transfers go to the
	// pool one by one.
	pauseLength = 4 * C.GOUV_BATCH_SIZE
)

// A batch relies on how libuv keeps finished work, so a release that it has not been
// checked against gets none.
var canBatch = !libuv.Version().AtLeast(1, 53)

// A batcher gives one loop's short transfers to the pool in batches, as waking a thread
// costs several times what a stat or a small read does.
//
// A batch goes to the pool with its first member, so nothing waits to be sent, and takes
// more until its thread has run them all. The members that have yet to begin are always
// the loop's newest requests, so they can become jobs of their own without passing any.
// They do so ahead of every other request, when a batch is stuck, and as the loop ends.
type batcher struct {
	batches  list.List // of *batch, oldest first
	pause    int       // transfers until the next batch
	ended    bool
	watchdog ticker
	suspect  *list.Element // the oldest batch at the last tick
}

type batch struct {
	Request
	owner *batcher
	place *list.Element
	state *C.gouv_batch_t
}

func (b *batch) native() *C.uv_work_t { return (*C.uv_work_t)(b.Ptr()) }

func (b *batch) Complete(libuv.Errno) {
	b.owner.batches.Remove(b.place)
	if b.state.slow != 0 {
		b.owner.pause = pauseLength
	}
}

func batcherOf(loop *core.Loop) *batcher { return core.Shared[batcher](loop) }

// queue gives a prepared transfer of size bytes to the pool.
func (q *batcher) queue(loop *core.Loop, transfer *C.uv_work_t, size int) libuv.Errno {
	if q.pause > 0 {
		q.pause--
	} else if canBatch && size <= maxBatched && !q.ended && (q.join(loop, transfer) || q.begin(loop, transfer) == nil) {
		return 0
	}
	q.scatter()
	return libuv.Errno(C.gouv_queue_transfer((*C.uv_loop_t)(loop.Ptr()), transfer))
}

func (q *batcher) join(loop *core.Loop, transfer *C.uv_work_t) bool {
	newest := q.batches.Back()
	if newest == nil || C.gouv_batch_add((*C.uv_loop_t)(loop.Ptr()), newest.Value.(*batch).native(), transfer) == 0 {
		return false
	}
	q.watchdog.start() // only now can one member hold up another
	return true
}

func (q *batcher) begin(loop *core.Loop, first *C.uv_work_t) error {
	const op = "uv_queue_work"
	if !q.watchdog.isOpen() {
		if err := q.watchdog.open(loop, q.tick); err != nil {
			return err
		}
		loop.AddCleanup(func() { q.scatter(); q.ended = true })
	}
	b := &batch{owner: q}
	b.object.Hidden, b.object.Internal = true, true
	m, err := b.Prepare((*libuv.Loop)(loop), op, &Payload{Kind: C.UV_WORK, Scratch: C.sizeof_gouv_batch_t}, b)
	if err != nil {
		return err
	}
	b.state, b.place = (*C.gouv_batch_t)(m.Scratch), q.batches.PushBack(b)
	return b.Started(op, m, libuv.Errno(C.gouv_queue_batch((*C.uv_loop_t)(m.Loop), (*C.uv_work_t)(m.Request), first)))
}

// tick takes a batch that has been the oldest for a whole tick to be stuck.
func (q *batcher) tick() {
	if q.batches.Front() == q.suspect {
		q.scatter()
	}
	if q.suspect = q.batches.Front(); q.suspect == nil {
		q.watchdog.stop()
	}
}

// scatter makes a job of each member that has yet to begin.
func (q *batcher) scatter() {
	if q.batches.Len() == 0 {
		return
	}
	// Newest first, or a thread could go on to a later batch while an earlier one's members wait.
	for e := q.batches.Back(); e != nil; e = e.Prev() {
		C.gouv_batch_close(e.Value.(*batch).native())
	}
	for q.batches.Len() > 0 {
		if oldest := q.batches.Remove(q.batches.Front()).(*batch); C.gouv_batch_scatter(oldest.native()) != 0 {
			q.pause = pauseLength
		}
	}
}

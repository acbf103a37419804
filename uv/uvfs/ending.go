package uvfs

import (
	"cmp"
	"container/list"
	"errors"
	"io/fs"
	"slices"

	"github.com/go-libuv/libuv/reqs"
)

// openFiles are a loop's files. They stay open while its tasks are unwound, whose deferred
// calls may write.
type openFiles struct{ list.List }

// LoopClosed closes them.
func (all *openFiles) LoopClosed() {
	for e := all.Front(); e != nil; e = e.Next() {
		f := e.Value.(*File)
		f.closing.Store(true)
		f.abandoned.Store(true)
		f.inOrder.catchUp(nil)
		_ = f.closeInTurn() // nobody is left to tell
	}
}

// finishAtExit has the end of the loop finish the file's writes. As that may be under way,
// each operation asks anew.
func (f *File) finishAtExit() {
	if f.forgetExit != nil {
		return
	}
	f.forgetExit = f.loop.AddCleanup(func() {
		f.forgetExit = nil
		if err := f.finishWrites(); err != nil {
			f.loop.Fail(err)
		}
	})

}

// finishWrites performs the changes that are queued, and drops the other operations where
// it can. It returns the first failure that nobody has been told of.
func (f *File) finishWrites() error {
	q, needed := &f.inOrder, false
	for _, op := range slices.Backward(q.operations()) {
		needed = needed || op.effect == changes
		if !needed || op.effect == readsAt {
			q.giveUp(op, errAbandoned)
		}
	}
	// Like a socket, a FIFO or a device is not waited for, unless a Writer has vouched for it.
	mayLeave := func() bool { return f.acknowledged.Load() == 0 && !f.isRegular() }
	reason := errAbandoned
	if !f.catchUpUntil(mayLeave, true) {
		reason = errStalled
	}
	for _, op := range q.operations() {
		q.giveUp(op, reason)
	}
	for _, op := range f.reads.operations() {
		f.reads.giveUp(op, errAbandoned)
	}
	f.reads.catchUp(nil) // which waits for one that is using its caller's buffer

	failure := f.loss()
	for _, op := range q.unsettled() {
		_, err := q.outcome(op)
		if op.effect == changes && !errors.Is(err, errAbandoned) && op.cancellation() == nil {
			failure = cmp.Or(failure, err)
		}
	}
	q.started.Init()
	q.waiting.Init()
	f.reported = f.brokenBy() != nil
	return failure
}

func (f *File) isRegular() bool {
	var info fs.FileInfo
	var err error
	if raw := f.raw.Load(); raw != nil {
		info, err = raw.Stat().Run()
	} else {
		info, err = reqs.Stat(f.name).Run()
	}
	return err == nil && info.Mode().IsRegular()
}

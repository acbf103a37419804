package uvfs

import (
	"cmp"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
)

// Close closes the file once the operations before it are over. Later ones, and a
// read that waits on a FIFO or a device, are rejected with [fs.ErrClosed]. Closing
// again returns the same promise.
func (f *File) Close() *uv.Promise[struct{}] {
	const caller = "uvfs.File.Close"
	module.Own(f.owner(), caller)
	if f.closed != nil {
		return f.closed
	}
	promise, settle := promised[struct{}](f.loop, caller)
	f.closed = promise
	f.closing.Store(true)
	f.interruptWaits()
	f.inOrder.add(&operation{verb: "close", effect: changes, perform: f.closeNow, settle: func(err error) {
		f.release()
		settle(struct{}{}, cmp.Or(f.loss(), err))
	}})
	return promise
}

// abandon is Close that does not wait for a FIFO or a device to take what was written.
func (f *File) abandon() *uv.Promise[struct{}] {
	f.abandoned.Store(true)
	f.interruptWaits()
	return f.Close()
}

// mayWait reports whether op should wait for a file that is not ready.
func (f *File) mayWait(op *operation) bool {
	return !f.abandoned.Load() && (op.effect == changes || !f.closing.Load())
}

func (f *File) interruptWaits() {
	f.inOrder.interruptWaits()
	f.reads.interruptWaits()
}

// closeNow is called in the turn of the inOrder lane.
func (f *File) closeNow() error {
	f.reads.turn.Lock()
	defer f.reads.turn.Unlock()
	f.reads.catchUpInTurn(nil)
	raw := f.raw.Load()
	if raw == nil || f.gone {
		return nil
	}
	f.gone = true
	return raw.Close().Run()
}

func (f *File) closeInTurn() error {
	f.inOrder.turn.Lock()
	defer f.inOrder.turn.Unlock()
	return f.closeNow()
}

// release has the loop forget a file that is closed, or was never open.
func (f *File) release() {
	uv.Shared[openFiles](f.loop).Remove(f.listed)
	if f.forgetExit != nil {
		f.forgetExit()
	}
}

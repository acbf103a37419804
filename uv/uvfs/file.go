package uvfs

import (
	"container/list"
	"context"
	"io/fs"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
)

// A File is an open file. The loop closes it as it ends, if nobody else has.
//
// Its operations take effect in the order of the calls, awaited or not. Calls of
// [File.ReadAt] that follow each other run in parallel. On a FIFO or a device, reads
// have an order of their own, so that one which waits holds up nothing else.
//
// The writes that a regular file has accepted are finished however the loop ends. If one
// fails then, [uv.Run] returns its error.
type File struct {
	loop *uv.Loop
	name string

	inOrder, reads lane
	readLane       *lane // one of those

	// Any goroutine may use these.
	raw          atomic.Pointer[reqs.File] // nil until it is open
	broken       atomic.Pointer[error]     // why it was not opened, or lost a buffer
	closing      atomic.Bool               // it takes no more operations, and reads do not wait
	abandoned    atomic.Bool               // writes do not wait either
	avoidsPool   atomic.Bool
	acknowledged atomic.Int64 // bytes in buffers that a Writer has reported as written
	progress     atomic.Int64 // bytes ever written from buffers

	gone  bool   // it has been closed; guarded by inOrder's turn
	spare []byte // for the next buffer; guarded by inOrder's lock

	// These are the loop's.
	listed       *list.Element // in openFiles
	stream       *stream       // that writes it
	unreferenced bool
	reported     bool // its stream has emitted the error that broke it
	closed       *uv.Promise[struct{}]
	forgetExit   func()
	maker        *uv.Snapshot // if set, operations are settled with these values of its stream's maker
}

// newFile returns a file that is yet to be opened. The caller must close or release it.
func newFile(l *uv.Loop, name string) *File {
	f := &File{loop: l, name: name}
	f.inOrder.file, f.reads.file, f.readLane = f, f, &f.inOrder
	f.listed = uv.Shared[openFiles](l).PushBack(f)
	return f
}

// submit has op performed in its turn, with the open file.
func (f *File) submit(q *lane, op *operation, perform func(reqs.File) error) {
	if f.closing.Load() {
		f.loop.NextTick(func() { op.settle(pathError(op.verb, f.name, errClosed)) })
		return
	}
	op.perform = func() error { return f.withRaw(perform) }
	q.add(op)
}

func (f *File) withRaw(use func(reqs.File) error) error {
	if err := f.brokenBy(); err != nil {
		return err
	}
	raw := f.raw.Load()
	if raw == nil {
		return errAbandoned // as its opening was
	}
	return use(*raw)
}

// breakOn has all later operations fail with err, unless that is nil.
func (f *File) breakOn(err error) {
	if err != nil {
		f.broken.CompareAndSwap(nil, new(err))
	}
}

func (f *File) brokenBy() error {
	if err := f.broken.Load(); err != nil {
		return *err
	}
	return nil
}

// owner lets a nil File get the same refusal as a nil loop.
func (f *File) owner() *uv.Loop {
	if f == nil {
		return nil
	}
	return f.loop
}

// Name returns the name that the file was opened with. Any goroutine may call it.
func (f *File) Name() string { return f.name }

// Read reads up to len(p) bytes at the file's position, and gives their number. At
// the end of the file it is rejected with [io.EOF]. p belongs to the file until then.
func (f *File) Read(p []byte) *uv.Promise[int] {
	return f.counted("uvfs.File.Read", (*File).read, &transfer{data: p, from: current})
}

// ReadContext is [File.Read] that gives up when ctx ends. It has then read nothing.
func (f *File) ReadContext(ctx context.Context, p []byte) *uv.Promise[int] {
	const caller = "uvfs.File.ReadContext"
	requireContext(ctx, caller)
	return f.counted(caller, (*File).read, &transfer{ctx: ctx, data: p, from: current})
}

// ReadAt is [File.Read] at an offset, and leaves the position alone. It fills p,
// unless the file ends first.
func (f *File) ReadAt(p []byte, offset int64) *uv.Promise[int] {
	return f.counted("uvfs.File.ReadAt", (*File).read, &transfer{data: p, from: at(offset), fill: true})
}

// Write writes all of p at the file's position, and gives its length. p is copied, so it
// may be reused at once.
func (f *File) Write(p []byte) *uv.Promise[int] {
	return f.counted("uvfs.File.Write", (*File).write, &transfer{data: slices.Clone(p), from: current})
}

// WriteBorrowed is [File.Write] without the copy: p must not change until the promise has
// settled, or the loop has ended.
func (f *File) WriteBorrowed(p []byte) *uv.Promise[int] {
	return f.counted("uvfs.File.WriteBorrowed", (*File).write, &transfer{data: p, from: current})
}

// WriteContext is [File.Write] that gives up when ctx ends. Part of p may have been written.
func (f *File) WriteContext(ctx context.Context, p []byte) *uv.Promise[int] {
	const caller = "uvfs.File.WriteContext"
	requireContext(ctx, caller)
	return f.counted(caller, (*File).write, &transfer{ctx: ctx, data: slices.Clone(p), from: current})
}

// WriteAt is [File.Write] at an offset, and leaves the position alone. It refuses a
// file that was opened to append.
func (f *File) WriteAt(p []byte, offset int64) *uv.Promise[int] {
	return f.counted("uvfs.File.WriteAt", (*File).write, &transfer{data: slices.Clone(p), from: at(offset)})
}

// WriteAtBorrowed is [File.WriteAt] that borrows p, as [File.WriteBorrowed] does.
func (f *File) WriteAtBorrowed(p []byte, offset int64) *uv.Promise[int] {
	return f.counted("uvfs.File.WriteAtBorrowed", (*File).write, &transfer{data: p, from: at(offset)})
}

func (f *File) counted(caller string, start func(*File, *transfer, func(int, error)), t *transfer) *uv.Promise[int] {
	promise, settle := promised[int](f.owner(), caller)
	start(f, t, settle)
	return promise
}

// Stat describes the file.
func (f *File) Stat() *uv.Promise[fs.FileInfo] {
	promise, settle := promised[fs.FileInfo](f.owner(), "uvfs.File.Stat")
	f.stat(settle)
	return promise
}

func (f *File) stat(done func(fs.FileInfo, error)) {
	var info fs.FileInfo
	f.submit(&f.inOrder, &operation{verb: "stat", settle: func(err error) { done(info, err) }}, func(raw reqs.File) (err error) {
		info, err = raw.Stat().Run()
		return err
	})
}

// Sync is fulfilled once what was written is on the disk.
func (f *File) Sync() *uv.Promise[struct{}] {
	return f.change("uvfs.File.Sync", "sync", func(raw reqs.File) error { return raw.Sync().Run() })
}

// Truncate cuts the file to a size, or extends it with zeros.
func (f *File) Truncate(size int64) *uv.Promise[struct{}] {
	return f.change("uvfs.File.Truncate", "truncate", func(raw reqs.File) error { return raw.Truncate(size).Run() })
}

// Chmod is [Chmod] for an open file.
func (f *File) Chmod(mode fs.FileMode) *uv.Promise[struct{}] {
	return f.change("uvfs.File.Chmod", "chmod", func(raw reqs.File) error { return raw.Chmod(mode).Run() })
}

// Chown is [Chown] for an open file.
func (f *File) Chown(uid, gid int) *uv.Promise[struct{}] {
	return f.change("uvfs.File.Chown", "chown", func(raw reqs.File) error { return raw.Chown(uid, gid).Run() })
}

// Chtimes is [Chtimes] for an open file.
func (f *File) Chtimes(accessed, modified time.Time) *uv.Promise[struct{}] {
	return f.change("uvfs.File.Chtimes", "chtimes", func(raw reqs.File) error { return raw.Utime(accessed, modified).Run() })
}

func (f *File) change(caller, verb string, perform func(reqs.File) error) *uv.Promise[struct{}] {
	promise, settle := promised[struct{}](f.owner(), caller)
	f.submit(&f.inOrder, &operation{verb: verb, effect: changes, settle: func(err error) { settle(struct{}{}, err) }}, perform)
	return promise
}

// SyscallConn lends out the descriptor, for a child process or a system call that
// this package lacks. Any goroutine may call it.
func (f *File) SyscallConn() (syscall.RawConn, error) {
	if f.owner() == nil {
		return nil, f.owner().Check("uvfs.File.SyscallConn")
	}
	return f.raw.Load().SyscallConn()
}

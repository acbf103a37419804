package uvfs

import (
	"errors"
	"io/fs"
	"syscall"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
)

// A File is an open file. The loop closes it as it ends, if nobody else has.
//
// Its operations take effect in the order of the calls, awaited or not. Calls of
// [File.ReadAt] that follow each other run in parallel. On a FIFO or a device, reads
// have an order of their own, so that one which waits holds up nothing else.
type File struct {
	loop    *uv.Loop
	name    string
	raw     reqs.File
	fd      int
	special bool // a FIFO or a device

	inOrder, reads lane
	pending        int // operations in the lanes
	waits          []*wait
	unreferenced   bool

	closing    bool        // it takes no more operations, and reads give up waiting
	aborted    bool        // writes give up too, and what is queued is dropped
	onClosed   func(error) // from the start of closing until nothing is pending
	closed     *uv.Promise[struct{}]
	forgetExit func()
}

func newFile(l *uv.Loop, name string, fd int, special bool) *File {
	f := &File{loop: l, name: name, fd: fd, special: special}
	f.raw, _ = reqs.NewFile(native.Surrendered(f.fd), name) // fails only to duplicate
	f.forgetExit = module.AtExit(l, f.abort)
	return f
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
	promise, settle := promised[int](f.owner(), "uvfs.File.Read")
	f.transfer(native.Read, p, current, settle)
	return promise
}

// ReadAt is [File.Read] at an offset, and leaves the position alone. It fills p,
// unless the file ends first.
func (f *File) ReadAt(p []byte, offset int64) *uv.Promise[int] {
	promise, settle := promised[int](f.owner(), "uvfs.File.ReadAt")
	f.transfer(native.Fill, p, at(offset), settle)
	return promise
}

// Write writes all of p at the file's position, and gives its length. See
// [MaxCopied] for when p may be reused.
func (f *File) Write(p []byte) *uv.Promise[int] {
	promise, settle := promised[int](f.owner(), "uvfs.File.Write")
	f.transfer(native.Write, snapshot(p), current, settle)
	return promise
}

// WriteAt is [File.Write] at an offset, and leaves the position alone. It refuses a
// file that was opened to append.
func (f *File) WriteAt(p []byte, offset int64) *uv.Promise[int] {
	promise, settle := promised[int](f.owner(), "uvfs.File.WriteAt")
	f.transfer(native.Write, snapshot(p), at(offset), settle)
	return promise
}

// Stat describes the file.
func (f *File) Stat() *uv.Promise[fs.FileInfo] {
	promise, settle := promised[fs.FileInfo](f.owner(), "uvfs.File.Stat")
	f.stat(settle)
	return promise
}

func (f *File) stat(done func(fs.FileInfo, error)) {
	enqueue(f, &f.inOrder, alone, "stat", done, func(done func(fs.FileInfo, error)) error {
		_, err := f.raw.Stat().Start(f.loop.Raw(), done)
		return err
	})
}

// Sync is fulfilled once what was written is on the disk.
func (f *File) Sync() *uv.Promise[struct{}] {
	return f.act("uvfs.File.Sync", "sync", reqs.File.Sync)
}

// Truncate cuts the file to a size, or extends it with zeros.
func (f *File) Truncate(size int64) *uv.Promise[struct{}] {
	return f.act("uvfs.File.Truncate", "truncate", func(raw reqs.File) reqs.Action { return raw.Truncate(size) })
}

// Chmod is [Chmod] for an open file.
func (f *File) Chmod(mode fs.FileMode) *uv.Promise[struct{}] {
	return f.act("uvfs.File.Chmod", "chmod", func(raw reqs.File) reqs.Action { return raw.Chmod(mode) })
}

// Chown is [Chown] for an open file.
func (f *File) Chown(uid, gid int) *uv.Promise[struct{}] {
	return f.act("uvfs.File.Chown", "chown", func(raw reqs.File) reqs.Action { return raw.Chown(uid, gid) })
}

// Chtimes is [Chtimes] for an open file.
func (f *File) Chtimes(accessed, modified time.Time) *uv.Promise[struct{}] {
	return f.act("uvfs.File.Chtimes", "chtimes", func(raw reqs.File) reqs.Action { return raw.Utime(accessed, modified) })
}

func (f *File) act(caller, op string, action func(reqs.File) reqs.Action) *uv.Promise[struct{}] {
	promise, settle := promised[struct{}](f.owner(), caller)
	enqueue(f, &f.inOrder, alone, op, settle, func(done func(struct{}, error)) error {
		_, err := action(f.raw).Start(f.loop.Raw(), func(err error) { done(struct{}{}, err) })
		return err
	})
	return promise
}

// SyscallConn lends out the descriptor, for a child process or a system call that
// this package lacks. Any goroutine may call it.
func (f *File) SyscallConn() (syscall.RawConn, error) { return f.raw.SyscallConn() }

// Close closes the file once the operations before it are over. Later ones, and a
// read that waits on a FIFO or a device, are rejected with [fs.ErrClosed]. Closing
// again returns the same promise.
func (f *File) Close() *uv.Promise[struct{}] {
	if module.Own(f.owner(), "uvfs.File.Close"); f.closing {
		return f.closed
	}
	promise, settle := promised[struct{}](f.loop, "uvfs.File.Close")
	f.closing, f.closed = true, promise
	f.onClosed = func(err error) { settle(struct{}{}, pathError("close", f.name, err)) }
	f.interruptWaits()
	f.closeIfIdle()
	return promise
}

// abort is Close that waits only for the jobs that are running.
func (f *File) abort() {
	f.aborted = true
	f.interruptWaits()
	f.Close()
}

func (f *File) closeIfIdle() {
	done := f.onClosed
	if done == nil || f.pending > 0 {
		return
	}
	f.onClosed = nil
	f.forgetExit()
	finish := func(err error) {
		if errors.Is(err, libuv.ECANCELED) { // the loop is ending, and the file is still open
			err = f.raw.Close().Run()
		}
		done(err)
	}
	if _, err := f.raw.Close().Start(f.loop.Raw(), finish); err != nil {
		done(f.raw.Close().Run())
	}
}

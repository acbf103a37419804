package uvfs

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/uv"
)

const (
	replacing = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	appending = os.O_WRONLY | os.O_CREATE | os.O_APPEND
)

// Open opens a file for reading.
func Open(l *uv.Loop, name string) *uv.Promise[*File] {
	return openFile(l, "uvfs.Open", name, os.O_RDONLY, 0)
}

// Create makes or empties a file, and opens it for reading and writing. A new one
// has mode 0o666, less the umask.
func Create(l *uv.Loop, name string) *uv.Promise[*File] {
	return openFile(l, "uvfs.Create", name, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o666)
}

// OpenFile opens a file with the flags of [os.OpenFile]. A new one has mode perm,
// less the umask.
func OpenFile(l *uv.Loop, name string, flags int, perm fs.FileMode) *uv.Promise[*File] {
	return openFile(l, "uvfs.OpenFile", name, flags, perm)
}

func openFile(l *uv.Loop, caller, name string, flags int, perm fs.FileMode) *uv.Promise[*File] {
	promise, settle := promised[*File](l, caller)
	open(l, native.Transfer{Kind: native.Open, Path: name, Flags: flags, Mode: perm}, always,
		func(result native.Transferred, err error) { settle(fileOf(l, name, result), err) })
	return promise
}

var errWouldBlock = refuse(libuv.EINVAL, "a pipe, a socket or a terminal would hold a thread of the pool; use a stream for it")

// NewFile returns a File for one that is open already, such as an [os.File], and
// shares its position. The caller still owns source. It refuses pipes, sockets and
// terminals.
func NewFile(l *uv.Loop, source syscall.Conn, name string) (*File, error) {
	const caller = "uvfs.NewFile"
	if err := module.Check(l, caller); err != nil {
		return nil, err
	}
	kind, err := handles.Guess(source)
	if err == nil && kind != libuv.FileHandle {
		err = errWouldBlock
	}
	var fd int
	if err == nil {
		fd, err = native.Duplicate(caller, source)
	}
	if err != nil {
		return nil, pathError("open", name, err)
	}
	return newFile(l, name, fd, false), nil
}

func always() bool { return true }

// Nothing announces that a FIFO has gained a reader, or that a lease was given up.
const reopenDelay = 10 * time.Millisecond

// open runs a job that may leave a file open, which done must then close. It tries
// again while opening would have to wait and is still wanted. done is called from a
// later callback, unless the loop stops.
func open(l *uv.Loop, job native.Transfer, wanted func() bool, done func(native.Transferred, error)) {
	err := job.Start(l.Raw(), func(result native.Transferred) {
		switch {
		case module.Stopped(l):
			if result.FD >= 0 {
				native.Close(result.FD)
			}
		case result.Status == libuv.EAGAIN && result.Step == "open" && wanted():
			again := job
			again.Data = result.Content // as the caller's may have changed
			l.SetTimeout(reopenDelay, func() { open(l, again, wanted, done) })
		default:
			done(result, pathError(result.Step, job.Path, errorOf(result.Status)))
		}
	})
	if err != nil {
		if job.Kind == native.ReadRest {
			native.Close(job.FD)
		}
		l.NextTick(func() { done(native.Transferred{FD: -1}, pathError("open", job.Path, err)) })
	}
}

// fileOf returns the file that a job has left open, or nil.
func fileOf(l *uv.Loop, name string, result native.Transferred) *File {
	if result.FD < 0 {
		return nil
	}
	return newFile(l, name, result.FD, result.Size < 0)
}

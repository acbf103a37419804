package uvfs

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
)

const (
	replacing = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	appending = os.O_WRONLY | os.O_CREATE | os.O_APPEND
)

// Open opens a file for reading.
func Open(l *uv.Loop, name string) *uv.Promise[*File] {
	return openFile(context.Background(), l, "uvfs.Open", name, os.O_RDONLY, 0)
}

// Create makes or empties a file, and opens it for reading and writing. A new one
// has mode 0o666, less the umask.
func Create(l *uv.Loop, name string) *uv.Promise[*File] {
	return openFile(context.Background(), l, "uvfs.Create", name, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o666)
}

// OpenFile opens a file with the flags of [os.OpenFile]. A new one has mode perm,
// less the umask.
func OpenFile(l *uv.Loop, name string, flags int, perm fs.FileMode) *uv.Promise[*File] {
	return openFile(context.Background(), l, "uvfs.OpenFile", name, flags, perm)
}

// OpenFileContext is [OpenFile] that gives up when ctx ends, as it may while a FIFO has no
// reader. Once the file is open, ctx has no effect on it.
func OpenFileContext(ctx context.Context, l *uv.Loop, name string, flags int, perm fs.FileMode) *uv.Promise[*File] {
	return openFile(ctx, l, "uvfs.OpenFileContext", name, flags, perm)
}

func openFile(ctx context.Context, l *uv.Loop, caller, name string, flags int, perm fs.FileMode) *uv.Promise[*File] {
	promise, settle := promised[*File](l, caller)
	requireContext(ctx, caller)
	f, regular := newFile(l, name), false
	f.inOrder.add(&operation{verb: "open", ctx: ctx, perform: func() error {
		err := f.open(flags, perm)
		regular = err == nil && f.isRegular()
		return err
	}, settle: func(err error) {
		if err != nil {
			f.release()
		} else if !regular {
			f.readLane = &f.reads
		}
		settle(f, err)
	}})
	return promise
}

// withoutWaiting are the flags with which a file is always opened.
const withoutWaiting = syscall.O_NONBLOCK | syscall.O_NOCTTY

// open is called in the turn of the inOrder lane.
func (f *File) open(flags int, perm fs.FileMode) error {
	raw, err := reqs.Open(f.name, flags|withoutWaiting, perm).Run()
	if errors.Is(err, libuv.ENXIO) {
		if info, err := reqs.Stat(f.name).Run(); err == nil && info.Mode().Type() == fs.ModeNamedPipe {
			return libuv.EAGAIN // it has no reader yet
		}
	}
	if err == nil {
		f.raw.Store(&raw)
		f.gone = false
	}
	return err
}

var errWouldBlock = refuse(libuv.EINVAL, "a pipe, a socket or a terminal would hold a thread of the pool; use a stream for it")

// NewFile returns a File for one that is open already, such as an [os.File], and
// shares its position. The caller still owns source. It refuses pipes, sockets and
// terminals.
func NewFile(l *uv.Loop, source syscall.Conn, name string) (*File, error) {
	const caller = "uvfs.NewFile"
	if err := l.Check(caller); err != nil {
		return nil, err
	}
	kind, err := handles.Guess(source)
	if err == nil && kind != libuv.FileHandle {
		err = errWouldBlock
	}
	var raw reqs.File
	if err == nil {
		raw, err = reqs.NewFile(source, name)
	}
	if err != nil {
		return nil, pathError("open", name, err)
	}
	f := newFile(l, name)
	f.raw.Store(&raw)
	return f, nil
}

package reqs

/*
#include "uv.h"

// On Windows it is a pointer type, though seldom an address.
static uintptr_t system_file(uv_file fd) { return (uintptr_t) uv_get_osfhandle(fd); }
*/
import "C"

import (
	"errors"
	"io/fs"
	"syscall"
	"time"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/native"
)

// A File is an open descriptor, which its holder owns until [File.Close]. Copies
// of it are the same file. Any goroutine and any loop may use it.
type File struct {
	state *resource
	fd    C.uv_file
}

// CurrentOffset is the offset that uses and advances the file's own position.
const CurrentOffset = -1

func newFile(name string, fd C.uv_file) File { return File{&resource{name: name, open: true}, fd} }

func (f File) operation(op string, fn func(call) C.int) operation {
	return using(op, use{resource: f.state}, fn)
}

// NewFile returns a File with a descriptor of its own for source, which may be
// an [os.File] or a network connection. The caller still owns source. It wraps
// uv_open_osfhandle.
func NewFile(source syscall.Conn, name string) (File, error) {
	fd, err := native.Duplicate("uv_open_osfhandle", source)
	if err != nil {
		return File{}, err
	}
	return newFile(name, C.uv_file(fd)), nil
}

// Open wraps uv_fs_open. flags are those of [os.OpenFile].
func Open(path string, flags int, mode fs.FileMode) Query[File] {
	return Query[File]{onPath("uv_fs_open", path, func(c call) C.int {
		return C.uv_fs_open(c.loop, c.req, c.path, C.int(native.OpenFlags(flags)), modeOf(mode), c.cb)
	}), func(req *C.uv_fs_t, path string) File { return newFile(path, C.uv_file(req.result)) }}
}

// Mkstemp wraps uv_fs_mkstemp. template ends in XXXXXX, and [File.Name] is the
// path that was chosen.
func Mkstemp(template string) Query[File] {
	return Query[File]{onPath("uv_fs_mkstemp", template, func(c call) C.int {
		return C.uv_fs_mkstemp(c.loop, c.req, c.path, c.cb)
	}), func(req *C.uv_fs_t, _ string) File { return newFile(C.GoString(req.path), C.uv_file(req.result)) }}
}

// Name returns the path that the file was opened with.
func (f File) Name() string {
	if f.state == nil {
		return ""
	}
	return f.state.name
}

// Close wraps uv_fs_close. It is refused with EBUSY while another request is
// using the file. If it is cancelled, the file stays open.
func (f File) Close() Action {
	return Action{using("uv_fs_close", use{resource: f.state, closes: true}, func(c call) C.int {
		return C.uv_fs_close(c.loop, c.req, f.fd, c.cb)
	})}
}

func countOf(req *C.uv_fs_t, _ string) int { return int(req.result) }

// Read wraps uv_fs_read: it fills the buffers in turn, and gives the number of
// bytes, which may be less than asked for. As in C, that is zero at the end of
// the file.
func (f File) Read(offset int64, buffers ...[]byte) Query[int] {
	o := f.operation("uv_fs_read", func(c call) C.int {
		return C.uv_fs_read(c.loop, c.req, f.fd, (*C.uv_buf_t)(c.memory.Buffers), C.uint(c.memory.Count), C.int64_t(offset), c.cb)
	})
	o.payload.Buffers, o.payload.Filled = buffers, true
	return Query[int]{o, countOf}
}

// Write wraps uv_fs_write, and gives the number of bytes. That is short if an
// error came after some were written; the next write reports it.
func (f File) Write(offset int64, buffers ...[]byte) Query[int] {
	o := f.operation("uv_fs_write", func(c call) C.int {
		return C.uv_fs_write(c.loop, c.req, f.fd, (*C.uv_buf_t)(c.memory.Buffers), C.uint(c.memory.Count), C.int64_t(offset), c.cb)
	})
	o.payload.Buffers = buffers
	return Query[int]{o, countOf}
}

var errNegativeLength = errors.New("negative length")

// SendTo wraps uv_fs_sendfile: it copies up to length bytes from offset to out,
// and gives their number.
func (f File) SendTo(out File, offset int64, length int) Query[int] {
	o := f.operation("uv_fs_sendfile", func(c call) C.int {
		return C.uv_fs_sendfile(c.loop, c.req, out.fd, f.fd, C.int64_t(offset), C.size_t(length), c.cb)
	})
	switch o.uses[1].resource = out.state; {
	case out.state == nil:
		o.refusal = core.Refuse(o.op, core.ErrZeroValue)
	case length < 0:
		o.refusal = core.Refuse(o.op, errNegativeLength)
	}
	return Query[int]{o, countOf}
}

// Stat wraps uv_fs_fstat.
func (f File) Stat() Query[fs.FileInfo] {
	return Query[fs.FileInfo]{f.operation("uv_fs_fstat", func(c call) C.int {
		return C.uv_fs_fstat(c.loop, c.req, f.fd, c.cb)
	}), infoOf}
}

// Sync wraps uv_fs_fsync.
func (f File) Sync() Action {
	return Action{f.operation("uv_fs_fsync", func(c call) C.int {
		return C.uv_fs_fsync(c.loop, c.req, f.fd, c.cb)
	})}
}

// SyncData wraps uv_fs_fdatasync.
func (f File) SyncData() Action {
	return Action{f.operation("uv_fs_fdatasync", func(c call) C.int {
		return C.uv_fs_fdatasync(c.loop, c.req, f.fd, c.cb)
	})}
}

// Truncate wraps uv_fs_ftruncate.
func (f File) Truncate(size int64) Action {
	return Action{f.operation("uv_fs_ftruncate", func(c call) C.int {
		return C.uv_fs_ftruncate(c.loop, c.req, f.fd, C.int64_t(size), c.cb)
	})}
}

// Chmod wraps uv_fs_fchmod.
func (f File) Chmod(mode fs.FileMode) Action {
	return Action{f.operation("uv_fs_fchmod", func(c call) C.int {
		return C.uv_fs_fchmod(c.loop, c.req, f.fd, modeOf(mode), c.cb)
	})}
}

// Chown wraps uv_fs_fchown. An id of -1 is left as it is.
func (f File) Chown(uid, gid int) Action {
	return withOwner(f.operation("uv_fs_fchown", func(c call) C.int {
		return C.uv_fs_fchown(c.loop, c.req, f.fd, C.uv_uid_t(uid), C.uv_gid_t(gid), c.cb)
	}))
}

// Utime wraps uv_fs_futime. It is [Utime] for an open file.
func (f File) Utime(accessed, modified time.Time) Action {
	return withTimes(accessed, modified, f.operation("uv_fs_futime", func(c call) C.int {
		return C.uv_fs_futime(c.loop, c.req, f.fd, secondsOf(accessed), secondsOf(modified), c.cb)
	}))
}

// SyscallConn lends out the descriptor through Control, which wraps
// uv_get_osfhandle. That lets a handle or a child process take the file.
func (f File) SyscallConn() (syscall.RawConn, error) {
	if f.state == nil {
		return nil, core.ErrZeroValue
	}
	return rawFile(f), nil
}

type rawFile File

func (f rawFile) Control(fn func(fd uintptr)) error {
	u := use{resource: f.state}
	if err := u.begin("uv_get_osfhandle"); err != nil {
		return err
	}
	defer u.end(true)
	fn(uintptr(C.system_file(f.fd)))
	return nil
}

func (rawFile) Read(func(uintptr) bool) error  { return errors.ErrUnsupported }
func (rawFile) Write(func(uintptr) bool) error { return errors.ErrUnsupported }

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
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/descriptor"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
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
	fd, err := descriptor.Duplicate("uv_open_osfhandle", source)
	if err != nil {
		return File{}, err
	}
	return newFile(name, C.uv_file(fd)), nil
}

// Open wraps uv_fs_open. flags are those of [os.OpenFile].
func Open(path string, flags int, mode fs.FileMode) Query[File] {
	return Query[File]{onPath("uv_fs_open", path, func(c call) C.int {
		return C.uv_fs_open(c.loop, c.req, c.path, C.int(descriptor.OpenFlags(flags)), modeOf(mode), c.cb)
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
	o := using("uv_fs_close", use{resource: f.state, closes: true}, func(c call) C.int {
		return C.uv_fs_close(c.loop, c.req, f.fd, c.cb)
	})
	o.route = avoidIOUringBefore(49) // on some kernels, it leaves the file open for a while
	return Action{o}
}

func countOf(req *C.uv_fs_t, _ string) int { return int(req.result) }

// Through io_uring, libuv 1.45 fails with more buffers than one system call takes.
const maxIOUringBuffers = 1024

func (o *operation) setBuffers(buffers [][]byte) {
	o.payload.Buffers = buffers
	switch {
	case len(buffers) == 0 && o.refusal == nil:
		o.refusal = uverr.Err(o.op, o.subject(), libuv.EINVAL)
	case len(buffers) > maxIOUringBuffers:
		o.route = avoidIOUring
	}
}

// Read wraps uv_fs_read: it fills the buffers in turn, and gives the number of
// bytes, which may be less than asked for. As in C, that is zero at the end of
// the file.
func (f File) Read(offset int64, buffers ...[]byte) Query[int] {
	o := f.operation("uv_fs_read", func(c call) C.int {
		return C.uv_fs_read(c.loop, c.req, f.fd, (*C.uv_buf_t)(c.memory.Buffers), C.uint(c.memory.Count), C.int64_t(offset), c.cb)
	})
	o.setBuffers(buffers)
	o.payload.Filled = true
	return Query[int]{o, countOf}
}

// Write wraps uv_fs_write, and gives the number of bytes. That is short if an
// error came after some were written; the next write reports it. Through
// io_uring, a write to a pipe or a socket may be short for no such reason.
func (f File) Write(offset int64, buffers ...[]byte) Query[int] {
	o := f.operation("uv_fs_write", func(c call) C.int {
		return C.uv_fs_write(c.loop, c.req, f.fd, (*C.uv_buf_t)(c.memory.Buffers), C.uint(c.memory.Count), C.int64_t(offset), c.cb)
	})
	o.setBuffers(buffers)
	size := 0
	for _, buffer := range buffers {
		size += len(buffer)
	}
	if size > native.MaxBuffer {
		o.call, o.route = func(c call) C.int { return f.writeOneByOne(c, offset) }, alwaysAsJob
	}
	return Query[int]{o, countOf}
}

// writeOneByOne writes one buffer at a time, as libuv after 1.52 refuses 2 GiB at once.
func (f File) writeOneByOne(c call, offset int64) C.int {
	var total C.ssize_t
	buffers := unsafe.Slice((*C.uv_buf_t)(c.memory.Buffers), c.memory.Count)
	for i := range buffers {
		wanted := C.ssize_t(buffers[i].len)
		count := C.uv_fs_write(nil, c.req, f.fd, &buffers[i], 1, C.int64_t(offset), nil)
		if count < 0 && total == 0 {
			return count
		}
		total += C.ssize_t(max(count, 0))
		if C.ssize_t(count) != wanted {
			break
		}
		if offset >= 0 {
			offset += int64(count)
		}
	}
	c.req.result = total
	return 0
}

// Linux sends no more at once, and libuv after 1.52 refuses a larger length.
const maxSend = 0x7ffff000

var errNegativeLength = errors.New("negative length")

// SendTo wraps uv_fs_sendfile: it copies up to length bytes from offset to out,
// and gives their number.
func (f File) SendTo(out File, offset int64, length int) Query[int] {
	o := f.operation("uv_fs_sendfile", func(c call) C.int {
		return C.uv_fs_sendfile(c.loop, c.req, out.fd, f.fd, C.int64_t(offset), C.size_t(min(length, maxSend)), c.cb)
	})
	o.uses[1].resource = out.state
	switch {
	case out.state == nil:
		o.refusal = uverr.Refuse(o.op, uverr.ErrZeroValue)
	case length < 0:
		o.refusal = uverr.Refuse(o.op, errNegativeLength)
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
	o := f.operation("uv_fs_ftruncate", func(c call) C.int {
		return C.uv_fs_ftruncate(c.loop, c.req, f.fd, C.int64_t(size), c.cb)
	})
	o.route = avoidIOUringBefore(52) // it is given the size in the wrong field
	return Action{o}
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
	}), uid, gid)
}

// SyscallConn gives access to the descriptor through Control, which wraps
// uv_get_osfhandle. That lets a handle or a child process take the file.
func (f File) SyscallConn() (syscall.RawConn, error) {
	if f.state == nil {
		return nil, uverr.ErrZeroValue
	}
	return rawFile(f), nil
}

type rawFile File

func (f rawFile) Control(fn func(fd uintptr)) error {
	const op = "uv_get_osfhandle"
	if fn == nil {
		return uverr.Refuse(op, libuv.ErrNilCallback)
	}
	u := use{resource: f.state}
	if err := u.begin(op); err != nil {
		return err
	}
	defer u.end(true)
	fn(uintptr(C.system_file(f.fd)))
	return nil
}

func (rawFile) Read(func(uintptr) bool) error  { return errors.ErrUnsupported }
func (rawFile) Write(func(uintptr) bool) error { return errors.ErrUnsupported }

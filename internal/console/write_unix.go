//go:build unix

package console

/*
#cgo noescape write_some
#cgo nocallback write_some
#include <poll.h>
#include <uv.h>

// Any process that shares the file can make it non-blocking.
static int write_some(int fd, char* data, unsigned size) {
  for (;; poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1)) {
    uv_fs_t req;
    uv_buf_t buffer = uv_buf_init(data, size);
    int status = uv_fs_write(NULL, &req, fd, &buffer, 1, -1, NULL);
    uv_fs_req_cleanup(&req);
    if (status != UV_EAGAIN) return status;
  }
}
*/
import "C"

import (
	"os"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
)

const longestWrite = 1 << 30

// Write blocks until uv_fs_write has taken all of p. It holds the file's own lock
// meanwhile, so that no other goroutine's output gets in between. Unlike
// [os.File.Write], it survives a broken standard output.
func Write(file *os.File, p []byte) (total int, err error) {
	const op = "uv_fs_write"
	raw, err := file.SyscallConn()
	if err != nil {
		return 0, uverr.Refuse(op, err)
	}
	var status C.int
	err = raw.Write(func(fd uintptr) bool {
		for total < len(p) && status >= 0 {
			status = C.write_some(C.int(fd), (*C.char)(unsafe.Pointer(&p[total])), C.uint(min(len(p)-total, longestWrite)))
			total += int(max(status, 0))
		}
		return true
	})
	if err != nil {
		return total, &libuv.Error{Op: op, Path: file.Name(), Code: libuv.EBADF, Cause: err}
	}
	return total, uverr.Err(op, file.Name(), libuv.Errno(status))
}

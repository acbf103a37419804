package console

import (
	"errors"
	"os"
	"syscall"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Write blocks until the file has taken all of p. It is package os that knows how to
// show UTF-8 on a console.
func Write(file *os.File, p []byte) (int, error) {
	const op = "uv_fs_write"
	n, err := file.Write(p)
	switch errno, ok := errors.AsType[syscall.Errno](err); {
	case err == nil:
		return n, nil
	case errno == syscall.ERROR_BROKEN_PIPE: // which libuv takes for the end of a read
		return n, uverr.Err(op, file.Name(), libuv.EPIPE)
	case ok:
		return n, uverr.Err(op, file.Name(), libuv.ErrnoOf(errno))
	}
	return n, &libuv.Error{Op: op, Path: file.Name(), Code: libuv.EBADF, Cause: err}
}

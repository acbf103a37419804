// Package uverr has libuv's error codes, and the errors that every layer makes of them and
// of misuse. Package libuv exports the types.
package uverr

/*
#cgo windows CPPFLAGS: -DWIN32_LEAN_AND_MEAN
#cgo noescape uv_strerror_r
#cgo nocallback uv_strerror_r
#cgo noescape uv_err_name_r
#cgo nocallback uv_err_name_r
#include <uv.h>
*/
import "C"

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"syscall"
)

// The kinds of misuse. Package libuv documents those that users can match.
var (
	ErrClosed         = errors.New("already closed")
	ErrNilCallback    = errors.New("nil callback")
	ErrNilContext     = errors.New("nil context")
	ErrZeroValue      = errors.New("a nil or zero value; use the one that its constructor returned")
	ErrRunning        = errors.New("a loop is already running")
	ErrWrongGoroutine = errors.New("the loop is running on another goroutine; " +
		"hand it the call with uv.Loop.Post, or with an async handle")
	ErrGoexit = errors.New("runtime.Goexit was called")
)

// Errno is a libuv status: negative for an error.
type Errno int

// The codes that this package itself reports.
const (
	eBusy    Errno = C.UV_EBUSY
	eInvalid Errno = C.UV_EINVAL
	eNoSys   Errno = C.UV_ENOSYS
	ePerm    Errno = C.UV_EPERM
)

// Error returns libuv's description of the code. It wraps uv_strerror_r.
func (e Errno) Error() string {
	var text [128]C.char
	C.uv_strerror_r(C.int(e), &text[0], C.size_t(len(text)))
	return cString(text[:])
}

// Name returns the code's name, such as "ENOENT". It wraps uv_err_name_r.
func (e Errno) Name() string {
	var text [64]C.char
	C.uv_err_name_r(C.int(e), &text[0], C.size_t(len(text)))
	return cString(text[:])
}

func cString(text []C.char) string { return C.GoString(&text[0]) }

// Is matches the same [syscall.Errno], and whatever that matches, such as
// [io/fs.ErrNotExist].
func (e Errno) Is(target error) bool {
	if e == C.UV_EOF {
		return target == io.EOF
	}
	system, ok := target.(syscall.Errno)
	return ok && ErrnoOf(system) == e || e.system().Is(target)
}

// Error describes a failed or refused operation.
type Error struct {
	Op    string // the C function, such as "uv_fs_stat"
	Path  string // the path or address, if the operation has one
	Code  Errno
	Cause error // why the binding refused the call; nil if libuv reported Code
}

// Error formats e as "uv_fs_stat /tmp/x: no such file or directory (ENOENT)".
func (e *Error) Error() string {
	subject := strings.TrimSpace(e.Op + " " + e.Path)
	if e.Cause != nil {
		return subject + ": " + e.Cause.Error()
	}
	return subject + ": " + e.Code.Error() + " (" + e.Code.Name() + ")"
}

// Unwrap returns the code.
func (e *Error) Unwrap() error { return e.Code }

// Is matches the cause.
func (e *Error) Is(target error) bool { return errors.Is(e.Cause, target) }

// Err returns nil if e is not negative, and otherwise an [*Error].
func Err(op, path string, e Errno) error {
	if e >= 0 {
		return nil
	}
	return &Error{Op: op, Path: path, Code: e}
}

// Refuse returns the error for a call that never reaches libuv.
func Refuse(op string, cause error) error {
	code := eInvalid
	switch {
	case errors.Is(cause, ErrRunning):
		code = eBusy
	case errors.Is(cause, errors.ErrUnsupported):
		code = eNoSys
	case errors.Is(cause, ErrWrongGoroutine):
		code = ePerm
	}
	return &Error{Op: op, Code: code, Cause: cause}
}

// At adds the path or address to an error from this package.
func At(err error, path string) error {
	if e, ok := errors.AsType[*Error](err); ok {
		e.Path = path
	}
	return err
}

// Unsupported refuses op for what this system cannot do.
func Unsupported(op, what string) error {
	return Refuse(op, fmt.Errorf("%w: %s on %s", errors.ErrUnsupported, what, runtime.GOOS))
}

// Require refuses op if the running libuv is older than 1.minor.
func Require(op string, minor int) error {
	if int(C.uv_version()) >= 1<<16|minor<<8 {
		return nil
	}
	return Refuse(op, fmt.Errorf("%w: it needs libuv 1.%d or later, and this is %s",
		errors.ErrUnsupported, minor, C.GoString(C.uv_version_string())))
}

// Must is for methods that return no error. It reports whether the call went
// through, which it does not on something closed, and panics on other misuse.
func Must(err error) (ok bool) {
	if err != nil && !errors.Is(err, ErrClosed) {
		panic(err)
	}
	return err == nil
}

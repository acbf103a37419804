package libuv

/*
#include "uv.h"

// Codes that libuv 1.44.2 reports without having a name for them.
enum {
#if defined(ENODATA) && !defined(_WIN32)
  GOUV_ENODATA = -ENODATA,
#else
  GOUV_ENODATA = -4024,
#endif
#ifdef EUNATCH
  GOUV_EUNATCH = -EUNATCH,
#else
  GOUV_EUNATCH = -4023,
#endif
#ifndef _WIN32
  GOUV_ENOEXEC = -ENOEXEC,
#else
  GOUV_ENOEXEC = -4022,
#endif
};
*/
import "C"

import (
	"io"
	"syscall"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Error is the error of every failed or refused operation. Its fields are:
//
//	Op    string // the C function, such as "uv_fs_stat"
//	Path  string // the path or address, if the operation has one
//	Code  Errno
//	Cause error  // why the binding refused the call; nil if libuv reported Code
//
// [errors.Is] matches its code, as [ENOENT], [syscall.ENOENT] or
// [io/fs.ErrNotExist] alike, and its cause.
type Error = uverr.Error

// Errno is one of libuv's error codes. Its Error method wraps uv_strerror_r,
// and its Name method uv_err_name_r.
type Errno = uverr.Errno

// PanicError is a panic that was recovered from a callback or a job. Its fields
// are:
//
//	Value any    // what was passed to panic
//	Stack []byte // the stack at that moment
//
// Its message has both, and it wraps a Value that is an error.
type PanicError = core.PanicError

// The causes of a refused call, for [errors.Is].
var (
	// ErrClosed says that the loop or handle is closed or closing.
	ErrClosed = uverr.ErrClosed
	// ErrNilCallback says that a required callback is nil.
	ErrNilCallback = uverr.ErrNilCallback
	// ErrRunning says that the call cannot be made from inside a callback.
	ErrRunning = uverr.ErrRunning
	// ErrWrongGoroutine says that the loop is running on another goroutine.
	ErrWrongGoroutine = uverr.ErrWrongGoroutine
)

// ErrGoexit is the outcome of a job or task that called [runtime.Goexit].
var ErrGoexit = uverr.ErrGoexit

// EOF is UV_EOF, the end of a stream. It is [io.EOF] itself, so that either name
// matches it, with == as with [errors.Is].
var EOF = io.EOF

// ErrnoOf wraps uv_translate_sys_error: it returns libuv's code for the system's.
func ErrnoOf(system syscall.Errno) Errno { return uverr.ErrnoOf(system) }

// libuv's error codes, named as in C without the UV_ prefix.
//
//nolint:revive // the names are C's
const (
	E2BIG           Errno = C.UV_E2BIG
	EACCES          Errno = C.UV_EACCES
	EADDRINUSE      Errno = C.UV_EADDRINUSE
	EADDRNOTAVAIL   Errno = C.UV_EADDRNOTAVAIL
	EAFNOSUPPORT    Errno = C.UV_EAFNOSUPPORT
	EAGAIN          Errno = C.UV_EAGAIN
	EAI_ADDRFAMILY  Errno = C.UV_EAI_ADDRFAMILY
	EAI_AGAIN       Errno = C.UV_EAI_AGAIN
	EAI_BADFLAGS    Errno = C.UV_EAI_BADFLAGS
	EAI_BADHINTS    Errno = C.UV_EAI_BADHINTS
	EAI_CANCELED    Errno = C.UV_EAI_CANCELED
	EAI_FAIL        Errno = C.UV_EAI_FAIL
	EAI_FAMILY      Errno = C.UV_EAI_FAMILY
	EAI_MEMORY      Errno = C.UV_EAI_MEMORY
	EAI_NODATA      Errno = C.UV_EAI_NODATA
	EAI_NONAME      Errno = C.UV_EAI_NONAME
	EAI_OVERFLOW    Errno = C.UV_EAI_OVERFLOW
	EAI_PROTOCOL    Errno = C.UV_EAI_PROTOCOL
	EAI_SERVICE     Errno = C.UV_EAI_SERVICE
	EAI_SOCKTYPE    Errno = C.UV_EAI_SOCKTYPE
	EALREADY        Errno = C.UV_EALREADY
	EBADF           Errno = C.UV_EBADF
	EBUSY           Errno = C.UV_EBUSY
	ECANCELED       Errno = C.UV_ECANCELED
	ECHARSET        Errno = C.UV_ECHARSET
	ECONNABORTED    Errno = C.UV_ECONNABORTED
	ECONNREFUSED    Errno = C.UV_ECONNREFUSED
	ECONNRESET      Errno = C.UV_ECONNRESET
	EDESTADDRREQ    Errno = C.UV_EDESTADDRREQ
	EEXIST          Errno = C.UV_EEXIST
	EFAULT          Errno = C.UV_EFAULT
	EFBIG           Errno = C.UV_EFBIG
	EHOSTUNREACH    Errno = C.UV_EHOSTUNREACH
	EINTR           Errno = C.UV_EINTR
	EINVAL          Errno = C.UV_EINVAL
	EIO             Errno = C.UV_EIO
	EISCONN         Errno = C.UV_EISCONN
	EISDIR          Errno = C.UV_EISDIR
	ELOOP           Errno = C.UV_ELOOP
	EMFILE          Errno = C.UV_EMFILE
	EMSGSIZE        Errno = C.UV_EMSGSIZE
	ENAMETOOLONG    Errno = C.UV_ENAMETOOLONG
	ENETDOWN        Errno = C.UV_ENETDOWN
	ENETUNREACH     Errno = C.UV_ENETUNREACH
	ENFILE          Errno = C.UV_ENFILE
	ENOBUFS         Errno = C.UV_ENOBUFS
	ENODEV          Errno = C.UV_ENODEV
	ENOENT          Errno = C.UV_ENOENT
	ENOMEM          Errno = C.UV_ENOMEM
	ENONET          Errno = C.UV_ENONET
	ENOPROTOOPT     Errno = C.UV_ENOPROTOOPT
	ENOSPC          Errno = C.UV_ENOSPC
	ENOSYS          Errno = C.UV_ENOSYS
	ENOTCONN        Errno = C.UV_ENOTCONN
	ENOTDIR         Errno = C.UV_ENOTDIR
	ENOTEMPTY       Errno = C.UV_ENOTEMPTY
	ENOTSOCK        Errno = C.UV_ENOTSOCK
	ENOTSUP         Errno = C.UV_ENOTSUP
	EOVERFLOW       Errno = C.UV_EOVERFLOW
	EPERM           Errno = C.UV_EPERM
	EPIPE           Errno = C.UV_EPIPE
	EPROTO          Errno = C.UV_EPROTO
	EPROTONOSUPPORT Errno = C.UV_EPROTONOSUPPORT
	EPROTOTYPE      Errno = C.UV_EPROTOTYPE
	ERANGE          Errno = C.UV_ERANGE
	EROFS           Errno = C.UV_EROFS
	ESHUTDOWN       Errno = C.UV_ESHUTDOWN
	ESPIPE          Errno = C.UV_ESPIPE
	ESRCH           Errno = C.UV_ESRCH
	ETIMEDOUT       Errno = C.UV_ETIMEDOUT
	ETXTBSY         Errno = C.UV_ETXTBSY
	EXDEV           Errno = C.UV_EXDEV
	UNKNOWN         Errno = C.UV_UNKNOWN
	ENXIO           Errno = C.UV_ENXIO
	EMLINK          Errno = C.UV_EMLINK
	EHOSTDOWN       Errno = C.UV_EHOSTDOWN
	EREMOTEIO       Errno = C.UV_EREMOTEIO
	ENOTTY          Errno = C.UV_ENOTTY
	EFTYPE          Errno = C.UV_EFTYPE
	EILSEQ          Errno = C.UV_EILSEQ
	ESOCKTNOSUPPORT Errno = C.UV_ESOCKTNOSUPPORT
	ENODATA         Errno = C.GOUV_ENODATA
	EUNATCH         Errno = C.GOUV_EUNATCH
	ENOEXEC         Errno = C.GOUV_ENOEXEC
)

package uverr

// #include <uv.h>
import "C"

import "syscall"

// ErrnoOf wraps uv_translate_sys_error, which knows Windows' own codes but not the
// ones that package syscall makes up.
func ErrnoOf(system syscall.Errno) Errno {
	if system >= syscall.APPLICATION_ERROR {
		for code, errno := range syscallErrnos {
			if errno == system {
				return code
			}
		}
	}
	return Errno(C.uv_translate_sys_error(C.int(system)))
}

func (e Errno) system() syscall.Errno { return syscallErrnos[e] }

var syscallErrnos = map[Errno]syscall.Errno{
	C.UV_E2BIG: syscall.E2BIG, C.UV_EACCES: syscall.EACCES, C.UV_EADDRINUSE: syscall.EADDRINUSE,
	C.UV_EADDRNOTAVAIL: syscall.EADDRNOTAVAIL, C.UV_EAFNOSUPPORT: syscall.EAFNOSUPPORT, C.UV_EAGAIN: syscall.EAGAIN,
	C.UV_EALREADY: syscall.EALREADY, C.UV_EBADF: syscall.EBADF, C.UV_EBUSY: syscall.EBUSY,
	C.UV_ECANCELED: syscall.ECANCELED, C.UV_ECONNABORTED: syscall.ECONNABORTED, C.UV_ECONNREFUSED: syscall.ECONNREFUSED,
	C.UV_ECONNRESET: syscall.ECONNRESET, C.UV_EDESTADDRREQ: syscall.EDESTADDRREQ, C.UV_EEXIST: syscall.EEXIST,
	C.UV_EFAULT: syscall.EFAULT, C.UV_EFBIG: syscall.EFBIG, C.UV_EHOSTDOWN: syscall.EHOSTDOWN,
	C.UV_EHOSTUNREACH: syscall.EHOSTUNREACH, C.UV_EILSEQ: syscall.EILSEQ, C.UV_EINTR: syscall.EINTR,
	C.UV_EINVAL: syscall.EINVAL, C.UV_EIO: syscall.EIO, C.UV_EISCONN: syscall.EISCONN,
	C.UV_EISDIR: syscall.EISDIR, C.UV_ELOOP: syscall.ELOOP, C.UV_EMFILE: syscall.EMFILE,
	C.UV_EMLINK: syscall.EMLINK, C.UV_EMSGSIZE: syscall.EMSGSIZE, C.UV_ENAMETOOLONG: syscall.ENAMETOOLONG,
	C.UV_ENETDOWN: syscall.ENETDOWN, C.UV_ENETUNREACH: syscall.ENETUNREACH, C.UV_ENFILE: syscall.ENFILE,
	C.UV_ENOBUFS: syscall.ENOBUFS, C.UV_ENODEV: syscall.ENODEV, C.UV_ENOENT: syscall.ENOENT,
	C.UV_ENOMEM: syscall.ENOMEM, C.UV_ENONET: syscall.ENONET, C.UV_ENOPROTOOPT: syscall.ENOPROTOOPT,
	C.UV_ENOSPC: syscall.ENOSPC, C.UV_ENOSYS: syscall.ENOSYS, C.UV_ENOTCONN: syscall.ENOTCONN,
	C.UV_ENOTDIR: syscall.ENOTDIR, C.UV_ENOTEMPTY: syscall.ENOTEMPTY, C.UV_ENOTSOCK: syscall.ENOTSOCK,
	C.UV_ENOTSUP: syscall.ENOTSUP, C.UV_ENOTTY: syscall.ENOTTY, C.UV_ENXIO: syscall.ENXIO,
	C.UV_EOVERFLOW: syscall.EOVERFLOW, C.UV_EPERM: syscall.EPERM, C.UV_EPIPE: syscall.EPIPE,
	C.UV_EPROTO: syscall.EPROTO, C.UV_EPROTONOSUPPORT: syscall.EPROTONOSUPPORT, C.UV_EPROTOTYPE: syscall.EPROTOTYPE,
	C.UV_ERANGE: syscall.ERANGE, C.UV_EREMOTEIO: syscall.EREMOTEIO, C.UV_EROFS: syscall.EROFS,
	C.UV_ESHUTDOWN: syscall.ESHUTDOWN, C.UV_ESOCKTNOSUPPORT: syscall.ESOCKTNOSUPPORT, C.UV_ESPIPE: syscall.ESPIPE,
	C.UV_ESRCH: syscall.ESRCH, C.UV_ETIMEDOUT: syscall.ETIMEDOUT, C.UV_ETXTBSY: syscall.ETXTBSY,
	C.UV_EXDEV: syscall.EXDEV,
}

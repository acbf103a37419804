package descriptor

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
)

// An Adoption is the descriptor that a handle gets for a file which the caller still owns. For
// a socket, FD is Winsock's and not the C library's.
type Adoption struct {
	FD     int
	socket bool
}

// Adopt returns an adoption of source's file.
func Adopt(op string, source syscall.Conn) (a Adoption, err error) {
	err = withRaw(op, source, func(raw uintptr) (err error) {
		_, a.socket = describeSocket(raw)
		if a.socket {
			a.FD, err = dupSocket(windows.Handle(raw))
		} else {
			a.FD, err = dup(int(raw))
		}
		return err
	})
	return a, err
}

// AdoptNonblocking is [Adopt] for a file to poll, which here must be a socket.
func AdoptNonblocking(op string, source syscall.Conn) (Adoption, error) {
	a, err := Adopt(op, source)
	if err == nil && !a.socket {
		a.Close()
		return Adoption{}, uverr.Err(op, "", libuv.ENOTSUP)
	}
	return a, err
}

func describeSocket(raw uintptr) (info windows.WSAProtocolInfo, ok bool) {
	const soProtocolInfo = 0x2005
	size := int32(unsafe.Sizeof(info))
	err := windows.Getsockopt(windows.Handle(raw), windows.SOL_SOCKET, soProtocolInfo, (*byte)(unsafe.Pointer(&info)), &size)
	return info, err == nil
}

func dupSocket(socket windows.Handle) (int, error) {
	var info windows.WSAProtocolInfo
	if err := windows.WSADuplicateSocket(socket, windows.GetCurrentProcessId(), &info); err != nil {
		return -1, err
	}
	const fromInfo = -1
	duplicate, err := windows.WSASocket(fromInfo, fromInfo, fromInfo, &info, 0, windows.WSA_FLAG_OVERLAPPED|windows.WSA_FLAG_NO_HANDLE_INHERIT)
	return int(duplicate), err
}

// Share has nothing to do, as no flag is restored here.
func (*Adoption) Share() {}

// End has nothing to do either.
func (*Adoption) End() {}

// Close closes FD, which libuv does not own.
func (a *Adoption) Close() {
	if a.socket {
		_ = windows.Closesocket(windows.Handle(a.FD))
	} else {
		Close(a.FD)
	}
}

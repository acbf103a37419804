package handles

// #include "uv_handles.h"
import "C"

import (
	"cmp"
	"net/netip"
	"syscall"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
)

// UDP is a uv_udp_t. One that sends or receives before Bind is bound to a free
// port on all interfaces.
type UDP struct {
	fdHandle
	onRecv      func(Datagram, error)
	allocator   *allocator // nil until it has read into the caller's buffers
	failedBatch batchFailure
}

// UDPFlags change how [UDP.Bind] binds.
type UDPFlags uint

const (
	// UDPIPv6Only keeps an IPv6 socket from taking IPv4 too.
	UDPIPv6Only UDPFlags = C.UV_UDP_IPV6ONLY
	// UDPReuseAddr lets several sockets bind the address; the last one receives.
	UDPReuseAddr UDPFlags = C.UV_UDP_REUSEADDR
	// UDPRecvErrors reports ICMP errors to the receive callback, on Linux. It
	// needs libuv 1.52: older versions leave them queued, and spin.
	UDPRecvErrors UDPFlags = C.UV_UDP_LINUX_RECVERR
	// UDPReusePort shares the port's datagrams among the sockets that set it. It
	// needs libuv 1.49.
	UDPReusePort UDPFlags = C.GOUV_UDP_REUSEPORT
)

// UDPOptions are the flags of uv_udp_init_ex.
type UDPOptions struct {
	// Family, unless it is [libuv.AnyFamily], has the socket made at once.
	Family libuv.Family
	// Batch receives up to 20 datagrams in one recvmmsg call. The rest of a batch
	// is lost if the callback stops receiving.
	Batch bool
}

// NewUDP wraps uv_udp_init.
func NewUDP(loop *libuv.Loop) (*UDP, error) {
	return newUDP(loop, "uv_udp_init", func(loop *C.uv_loop_t, udp *C.uv_udp_t) C.int { return C.uv_udp_init(loop, udp) })
}

// NewUDPWith wraps uv_udp_init_ex.
func NewUDPWith(loop *libuv.Loop, options UDPOptions) (*UDP, error) {
	return newUDP(loop, "uv_udp_init_ex", func(loop *C.uv_loop_t, udp *C.uv_udp_t) C.int {
		if options.Family>>8 != 0 {
			return C.UV_EINVAL
		}
		return C.uv_udp_init_ex(loop, udp, C.uint(options.Family)|C.uint(flag(options.Batch)*C.UV_UDP_RECVMMSG))
	})
}

func newUDP(loop *libuv.Loop, op string, init func(*C.uv_loop_t, *C.uv_udp_t) C.int) (*UDP, error) {
	u := new(UDP)
	return opened(u, u.open(loop, op, libuv.UDPHandle, u, func(loop *C.uv_loop_t, h unsafe.Pointer) C.int {
		if status := init(loop, (*C.uv_udp_t)(h)); status < 0 {
			return status
		}
		return C.gouv_udp_recv_stop((*C.uv_udp_t)(h))
	}))
}

func (u *UDP) udp() *C.uv_udp_t { return (*C.uv_udp_t)(u.object.Ptr()) }

func (u *UDP) socket() *fdHandle {
	if u == nil {
		return nil
	}
	return &u.fdHandle
}

// Open wraps uv_udp_open: the handle takes a descriptor of its own for a UDP
// socket, and sets [UDPReuseAddr] on it. Except on Windows, any other socket will do too.
func (u *UDP) Open(socket syscall.Conn) error {
	return u.adopt("uv_udp_open", socket, func(fd int) C.int { return C.uv_udp_open(u.udp(), C.uv_os_sock_t(fd)) })
}

// OpenWith wraps uv_udp_open_ex: it is Open with a choice of [UDPReuseAddr] and
// [UDPReusePort]. It needs libuv 1.52.
func (u *UDP) OpenWith(socket syscall.Conn, flags UDPFlags) error {
	const op = "uv_udp_open_ex"
	if err := uverr.Require(op, 52); err != nil {
		return err
	}
	return u.adopt(op, socket, func(fd int) C.int { return C.uv_udp_open_ex(u.udp(), C.uv_os_sock_t(fd), C.uint(flags)) })
}

// Bind wraps uv_udp_bind.
func (u *UDP) Bind(address netip.AddrPort, flags UDPFlags) error {
	const op = "uv_udp_bind"
	const always = UDPIPv6Only | UDPReuseAddr
	if err := cmp.Or(
		checkFlags(op, flags, always|UDPReusePort, UDPRecvErrors, 52),
		checkFlags(op, flags, always|UDPRecvErrors, UDPReusePort, 49),
	); err != nil {
		return err
	}
	return u.doWithAddress(op, address, func(sockaddr *C.struct_sockaddr) C.int {
		return C.uv_udp_bind(u.udp(), sockaddr, C.uint(flags))
	})
}

// Connect wraps uv_udp_connect: the handle then exchanges datagrams with that
// address alone.
func (u *UDP) Connect(address netip.AddrPort) error {
	return u.doWithAddress("uv_udp_connect", address, func(sockaddr *C.struct_sockaddr) C.int {
		return C.uv_udp_connect(u.udp(), sockaddr)
	})
}

// Disconnect undoes Connect.
func (u *UDP) Disconnect() error {
	return u.doEvenIfClosing("uv_udp_connect", func() C.int { return C.uv_udp_connect(u.udp(), nil) })
}

// LocalAddr wraps uv_udp_getsockname.
func (u *UDP) LocalAddr() (netip.AddrPort, error) {
	return u.address("uv_udp_getsockname", func(name *C.struct_sockaddr, size *C.int) C.int {
		return C.uv_udp_getsockname(u.udp(), name, size)
	})
}

// RemoteAddr wraps uv_udp_getpeername.
func (u *UDP) RemoteAddr() (netip.AddrPort, error) {
	return u.address("uv_udp_getpeername", func(name *C.struct_sockaddr, size *C.int) C.int {
		return C.uv_udp_getpeername(u.udp(), name, size)
	})
}

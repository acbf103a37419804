package handles

// #include "uv.h"
import "C"

import (
	"errors"
	"math"
	"net/netip"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/reqs"
)

// TCP is a uv_tcp_t: a server or a connection.
type TCP struct{ stream }

// TCPFlags change how [TCP.Bind] binds.
type TCPFlags uint

const (
	// TCPIPv6Only keeps an IPv6 socket from taking IPv4 too.
	TCPIPv6Only TCPFlags = C.UV_TCP_IPV6ONLY
	// TCPReusePort shares the port's connections among the sockets that set it.
	// It needs libuv 1.49.
	TCPReusePort TCPFlags = C.GOUV_TCP_REUSEPORT
)

// NewTCP wraps uv_tcp_init. The socket is made when it is first needed.
func NewTCP(loop *libuv.Loop) (*TCP, error) {
	t := new(TCP)
	return opened(t, t.open(loop, "uv_tcp_init", libuv.TCPHandle, t, func(loop *C.uv_loop_t, h unsafe.Pointer) C.int {
		return C.uv_tcp_init(loop, (*C.uv_tcp_t)(h))
	}))
}

// NewTCPFamily wraps uv_tcp_init_ex: it makes the socket at once, so that options
// can be set before it is bound.
func NewTCPFamily(loop *libuv.Loop, family libuv.Family) (*TCP, error) {
	t := new(TCP)
	return opened(t, t.open(loop, "uv_tcp_init_ex", libuv.TCPHandle, t, func(loop *C.uv_loop_t, h unsafe.Pointer) C.int {
		return C.uv_tcp_init_ex(loop, (*C.uv_tcp_t)(h), C.uint(family))
	}))
}

func (t *TCP) tcp() *C.uv_tcp_t { return (*C.uv_tcp_t)(t.object.Ptr()) }

func (t *TCP) base() *stream {
	if t == nil {
		return nil
	}
	return &t.stream
}

func (t *TCP) socket() *fdHandle { return t.base().asFDHandle() }

// Open wraps uv_tcp_open: the handle takes a descriptor of its own for a TCP
// socket, connected or not. Except on Windows, any other stream will do too.
func (t *TCP) Open(socket syscall.Conn) error {
	return t.adopt("uv_tcp_open", socket, func(fd int) C.int { return C.uv_tcp_open(t.tcp(), C.uv_os_sock_t(fd)) })
}

// Bind wraps uv_tcp_bind. As in libuv, [libuv.EADDRINUSE] is held back for Listen,
// Connect or LocalAddr to report.
func (t *TCP) Bind(address netip.AddrPort, flags TCPFlags) error {
	const op = "uv_tcp_bind"
	if err := checkFlags(op, flags, TCPIPv6Only, TCPReusePort, 49); err != nil {
		return err
	}
	return t.doWithAddress(op, address, func(sockaddr *C.struct_sockaddr) C.int {
		if t.connecting { // its result would replace the connect's
			return C.UV_EINVAL
		}
		return C.uv_tcp_bind(t.tcp(), sockaddr, C.uint(flags))
	})
}

// Listen wraps uv_listen. onConnection should call Accept; until somebody does, no
// further connection is reported, or on Windows only a few. A second call changes the
// backlog and the callback, which may be nil.
//
// When the process is out of descriptors, libuv closes the connections that wait. If it
// cannot even do that, the server stops accepting, and tries again every 100 ms.
func (t *TCP) Listen(backlog int, onConnection func(error)) error {
	return t.listen(backlog, onConnection)
}

// Accept wraps uv_accept. client must be new, and of the same loop. The error is
// [libuv.EAGAIN] if no connection waits.
func (t *TCP) Accept(client *TCP) error {
	return t.doWithHandle("uv_accept", client.socket(), func() C.int {
		if !t.listening() { // on Windows, libuv would follow a wild pointer
			return C.UV_EAGAIN
		}
		return t.accept(client.socket())
	})
}

// libuv 1.47 looks for a zone to give such an address, and crashes on an interface that has
// no address, as a VPN's may. Earlier releases leave it to the system, which refuses.
var linkLocalCanCrash = runtime.GOOS != "windows" && libuvBetween(47, 47)

var errNoZone = errors.New("a link-local address needs a zone")

// Connect wraps uv_tcp_connect. Except on Windows, writes may be queued before done,
// which may be nil, is called. A handle that has been written to cannot connect again.
func (t *TCP) Connect(address netip.AddrPort, done func(error)) (*reqs.Connect, error) {
	const op = "uv_tcp_connect"
	var sockaddr native.Sockaddr
	if err := sockaddr.Set(op, address); err != nil {
		return nil, err
	}
	if linkLocalCanCrash && address.Addr().Is6() && address.Addr().IsLinkLocalUnicast() && address.Addr().Zone() == "" {
		return nil, atAddress(uverr.Refuse(op, errNoZone), address)
	}
	return t.connect(op, address.String(), &native.Payload{Kind: C.UV_CONNECT}, func(_ *socketRequest, m *native.Memory) C.int {
		return C.uv_tcp_connect((*C.uv_connect_t)(m.Request), t.tcp(), (*C.struct_sockaddr)(sockaddr.Ptr()), C.uv_connect_cb(C.gouv_after_connect))
	}, done)
}

// LocalAddr wraps uv_tcp_getsockname.
func (t *TCP) LocalAddr() (netip.AddrPort, error) {
	return t.address("uv_tcp_getsockname", func(name *C.struct_sockaddr, size *C.int) C.int {
		return C.uv_tcp_getsockname(t.tcp(), name, size)
	})
}

// RemoteAddr wraps uv_tcp_getpeername.
func (t *TCP) RemoteAddr() (netip.AddrPort, error) {
	return t.address("uv_tcp_getpeername", func(name *C.struct_sockaddr, size *C.int) C.int {
		return C.uv_tcp_getpeername(t.tcp(), name, size)
	})
}

// SetNoDelay wraps uv_tcp_nodelay. Unlike in package net, it is off at first.
func (t *TCP) SetNoDelay(enable bool) error {
	return t.do("uv_tcp_nodelay", func() C.int { return C.uv_tcp_nodelay(t.tcp(), flag(enable)) })
}

// SetKeepAlive wraps uv_tcp_keepalive: probes begin after the connection has been
// idle that long, rounded up to seconds, or never if idle is zero. On a handle
// that has no socket yet, libuv uses 60 seconds.
func (t *TCP) SetKeepAlive(idle time.Duration) error {
	return t.doWithInt("uv_tcp_keepalive", secondsOf(idle), 0, func(seconds C.int) C.int {
		return C.uv_tcp_keepalive(t.tcp(), flag(seconds > 0), C.uint(seconds))
	})
}

// SetKeepAliveProbes wraps uv_tcp_keepalive_ex: it is SetKeepAlive that also sets
// the time between probes and their number. Three zeros turn them off. It needs libuv 1.52.
func (t *TCP) SetKeepAliveProbes(idle, interval time.Duration, count int) error {
	const op = "uv_tcp_keepalive_ex"
	if err := uverr.Require(op, 52); err != nil {
		return err
	}
	if idle == 0 && interval == 0 && count == 0 {
		return t.SetKeepAlive(0)
	}
	if idle <= 0 || interval <= 0 {
		return uverr.Refuse(op, errOutOfRange)
	}
	return t.doWithInt(op, count, 1, func(count C.int) C.int {
		return C.uv_tcp_keepalive_ex(t.tcp(), 1, C.uint(secondsOf(idle)), C.uint(secondsOf(interval)), C.uint(count))
	})
}

// secondsOf rounds up, and is negative if d is.
func secondsOf(d time.Duration) int {
	if d <= 0 {
		return int(max(d, -1))
	}
	return int(min((d-1)/time.Second+1, math.MaxInt32))
}

// SetSimultaneousAccepts wraps uv_tcp_simultaneous_accepts. Turning it off trades
// speed for an even spread over the processes that share a server, on Windows.
func (t *TCP) SetSimultaneousAccepts(enable bool) error {
	return t.do("uv_tcp_simultaneous_accepts", func() C.int { return C.uv_tcp_simultaneous_accepts(t.tcp(), flag(enable)) })
}

// CloseReset wraps uv_tcp_close_reset: it is Close that resets the connection.
// After an error, as during a Shutdown, the handle is still open.
func (t *TCP) CloseReset(onClose func()) error {
	return t.close("uv_tcp_close_reset", onClose, func(cb C.uv_close_cb) C.int {
		t.leavePollerForReset()
		return C.uv_tcp_close_reset(t.tcp(), cb)
	})
}

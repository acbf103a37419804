package uvnet

import (
	"errors"
	"net"
	"net/netip"
	"time"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/inet"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

var (
	errNotTCP = errors.New("it is not a TCP socket")
	errHandle = errors.New("the handle is nil, or belongs to another loop")
)

// A Socket is one end of a connection. Its events and most of its methods, such as
// OnData, Send and End, are those of [uvio.Stream].
type Socket struct {
	*uvio.Stream
	plain  plainDevice // unused with TLS
	secure *tlsDevice  // nil without TLS
}

// A plainDevice is the [uvio.Device] of a socket without TLS.
type plainDevice struct {
	uvio.HandleDevice
	server *Server // that accepted it, or nil

	// The peer's address is read at once, as the system forgets it on a reset. It is not a
	// netip.AddrPort so that the port shares a word with resets, which keeps a Socket small.
	remoteIP   netip.Addr
	remotePort uint16
	resets     bool // Close sends a reset

	wrapped *addresses // nil unless it is from WrapConn
}

// NewSocket makes a socket of a connected [*handles.TCP] or [*handles.Pipe] of l,
// such as one that another process has passed. The socket will close it.
func NewSocket(l *uv.Loop, handle handles.Stream) (*Socket, error) {
	const op = "uvnet.NewSocket"
	if err := l.Check(op); err != nil {
		return nil, err
	}
	if handle == nil || handle.Loop() != l.Raw() {
		return nil, uverr.Refuse(op, errHandle)
	}
	return newSocket(l, handle, nil), nil
}

func newSocket(l *uv.Loop, handle handles.Stream, server *Server) *Socket {
	s := &Socket{plain: plainDevice{HandleDevice: uvio.HandleDevice{Handle: handle}, server: server}}
	if tcp, ok := handle.(*handles.TCP); ok {
		remote, _ := tcp.RemoteAddr() // if it is reset already, the first read says so
		s.plain.remoteIP, s.plain.remotePort = remote.Addr().Unmap(), remote.Port()
	}
	s.Stream = newStream(l, &s.plain)
	return s
}

func newStream(l *uv.Loop, device uvio.Device) *uvio.Stream {
	return uvio.New(l, device, uvio.Options{Readable: true, Writable: true, Quiet: true})
}

func (d *plainDevice) Close(f *uvio.Feed) {
	wasReset := false
	if d.resets {
		err := d.Handle.(*handles.TCP).CloseReset(func() { f.Closed(nil) })
		wasReset = err == nil // libuv cannot reset during a shutdown
	}
	if !wasReset {
		d.HandleDevice.Close(f)
	}
	if d.server != nil {
		d.server.connectionClosed()
	}
}

// underlying returns the device below all layers of TLS.
func (s *Socket) underlying() *plainDevice {
	for s.secure != nil {
		s = s.secure.raw
	}
	return &s.plain
}

// Handle returns the libuv handle underneath, for its options or to pass it to
// another process. Reading, writing and closing are the socket's.
func (s *Socket) Handle() handles.Stream { return s.underlying().Handle }

// LocalAddr returns a [*net.TCPAddr] or a [*net.UnixAddr], which is empty once the
// socket is closed.
func (s *Socket) LocalAddr() net.Addr {
	module.Own(s.Loop(), "uvnet.LocalAddr")
	if wrapped := s.underlying().wrapped; wrapped != nil {
		return wrapped.local
	}
	return inet.LocalAddr(s.Handle())
}

// RemoteAddr is [Socket.LocalAddr] for the peer. A TCP socket keeps it after closing.
func (s *Socket) RemoteAddr() net.Addr {
	module.Own(s.Loop(), "uvnet.RemoteAddr")
	d := s.underlying()
	if d.wrapped != nil {
		return d.wrapped.remote
	}
	if _, ok := d.Handle.(*handles.TCP); ok {
		return net.TCPAddrFromAddrPort(netip.AddrPortFrom(d.remoteIP, d.remotePort))
	}
	return inet.UnixAddr(d.Handle, (*handles.Pipe).RemoteName)
}

func (s *Socket) withTCP(op string, fn func(*handles.TCP) error) error {
	if err := s.Loop().Check(op); err != nil {
		return err
	}
	if tcp, ok := s.Handle().(*handles.TCP); ok {
		return fn(tcp)
	}
	return uverr.Refuse(op, errNotTCP)
}

// SetNoDelay turns Nagle's algorithm off, as it is at first, or on.
func (s *Socket) SetNoDelay(noDelay bool) error {
	return s.withTCP("uvnet.SetNoDelay", func(tcp *handles.TCP) error { return tcp.SetNoDelay(noDelay) })
}

// SetKeepAlive has the system probe the peer once the connection has been idle that
// long. Zero, as at first, is never.
func (s *Socket) SetKeepAlive(idle time.Duration) error {
	return s.withTCP("uvnet.SetKeepAlive", func(tcp *handles.TCP) error { return tcp.SetKeepAlive(idle) })
}

// Reset is resetAndDestroy: it closes a TCP socket so that the peer gets an error,
// and not an end.
func (s *Socket) Reset() error {
	return s.withTCP("uvnet.Reset", func(*handles.TCP) error {
		s.underlying().resets = true
		s.Close()
		return nil
	})
}

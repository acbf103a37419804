package inet

import (
	"cmp"
	"net"
	"net/netip"
	"syscall"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

// A Listener is a [*handles.TCP] or a [*handles.Pipe].
type Listener interface {
	handles.Stream
	Listen(backlog int, onConnection func(error)) error
}

// Bind returns a handle that is bound to address, and does not listen yet.
func Bind(loop *libuv.Loop, op, network, address string, reusePort bool) (Listener, error) {
	if network == Unix {
		pipe, err := handles.NewPipe(loop, false)
		return SetUp[Listener](pipe, err, func() error { return pipe.Bind(address) })
	}
	return OpenOn(op, "tcp", network, address, func(at netip.AddrPort, only6 bool) (Listener, error) {
		tcp, err := handles.NewTCP(loop)
		return SetUp[Listener](tcp, err,
			func() error {
				return tcp.Bind(at, FlagIf(only6, handles.TCPIPv6Only)|FlagIf(reusePort, handles.TCPReusePort))
			},
			func() (err error) { _, err = tcp.LocalAddr(); return err }, // reports the EADDRINUSE that Bind held back
			func() error { return tcp.SetNoDelay(true) })                // which its connections inherit
	})
}

// The system cuts a backlog down to its own limit.
const maxBacklog = 1 << 16

// Listen starts a listener, or closes it. A backlog of zero is the longest.
func Listen(listener Listener, backlog int, onConnection func(error)) error {
	_, err := SetUp(listener, nil, func() error { return listener.Listen(cmp.Or(backlog, maxBacklog), onConnection) })
	return err
}

// Accept takes a listener's next connection. As in Node, the callbacks of that have no
// [uv.Local] values.
func Accept(l *uv.Loop, listener Listener) (conn handles.Stream, err error) {
	l.EmptySnapshot().Run(func() { conn, err = accept(listener) })
	if err == nil {
		warnNearLimit(l, conn)
	}
	return conn, err
}

func accept(listener Listener) (handles.Stream, error) {
	if server, ok := listener.(*handles.TCP); ok {
		tcp, err := handles.NewTCP(server.Loop())
		return SetUp[handles.Stream](tcp, err, func() error { return server.Accept(tcp) })
	}
	pipe, err := handles.NewPipe(listener.Loop(), false)
	return SetUp[handles.Stream](pipe, err, func() error { return listener.(*handles.Pipe).Accept(pipe) })
}

// OpenPipe returns a handle with a descriptor of its own for file.
func OpenPipe(loop *libuv.Loop, file syscall.Conn, ipc bool) (*handles.Pipe, error) {
	pipe, err := handles.NewPipe(loop, ipc)
	return SetUp(pipe, err, func() error { return pipe.Open(file) })
}

// SetUp runs steps on a new handle, and closes it if one fails. err is that of the handle's
// constructor.
func SetUp[H libuv.Handle](handle H, err error, steps ...func() error) (none H, _ error) {
	if err != nil {
		return none, err
	}
	for _, step := range steps {
		if err := step(); err != nil {
			uverr.Must(handle.Close(nil))
			return none, err
		}
	}
	return handle, nil
}

// FlagIf returns flag, or none.
func FlagIf[F ~uint](set bool, flag F) F {
	if set {
		return flag
	}
	return 0
}

// LocalAddr returns a [*net.TCPAddr] or a [*net.UnixAddr], which is empty if the handle
// has no address.
func LocalAddr(handle handles.Stream) net.Addr {
	if tcp, ok := handle.(*handles.TCP); ok {
		address, _ := tcp.LocalAddr()
		return net.TCPAddrFromAddrPort(Unmapped(address))
	}
	return UnixAddr(handle, (*handles.Pipe).LocalName)
}

// UnixAddr returns one of a pipe's names as an address.
func UnixAddr(handle handles.Stream, nameOf func(*handles.Pipe) (string, error)) net.Addr {
	address := &net.UnixAddr{Net: Unix}
	if pipe, ok := handle.(*handles.Pipe); ok {
		address.Name, _ = nameOf(pipe)
	}
	return address
}

package uvnet

import (
	"cmp"
	"crypto/tls"
	"net"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/inet"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/tlsconfig"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
)

// DefaultHandshakeTimeout is how long a TLS handshake may take by default.
const DefaultHandshakeTimeout = 30 * time.Second

// ListenConfig has the options of [Listen]. The zero value is the default.
type ListenConfig struct {
	// Backlog is how many connections may wait to be accepted. Zero is the system's
	// limit.
	Backlog int
	// ReusePort shares a TCP port with other sockets that set it. It needs libuv 1.49.
	ReusePort bool
	// TLS, unless it is nil, makes each connection a TLS server.
	TLS *tls.Config
	// HandshakeTimeout closes a client that has not finished its TLS handshake by
	// then. Zero is [DefaultHandshakeTimeout].
	HandshakeTimeout time.Duration
}

// A Server accepts connections. It keeps the loop alive until it is closed.
type Server struct {
	loop        *uv.Loop
	handle      inet.Listener
	addr        net.Addr
	onConn      func(*Socket)
	connections int
	closing     bool

	onClose             module.Signal
	onError, onTLSError events.Emitter[error]
}

// Listen starts a server, and calls onConn with each connection.
//
// The host is an IP address, localhost, or empty for every interface; port 0 picks a
// free one. A Unix socket's file must not exist, and is removed when the server closes.
func Listen(l *uv.Loop, network, addr string, onConn func(*Socket)) (*Server, error) {
	return ListenConfig{}.Listen(l, network, addr, onConn)
}

// ListenTLS is [Listen] that calls onConn once a connection has finished its TLS
// handshake. A slow handshake delays no other.
func ListenTLS(l *uv.Loop, network, addr string, config *tls.Config, onConn func(*Socket)) (*Server, error) {
	return ListenConfig{TLS: cmp.Or(config, new(tls.Config))}.Listen(l, network, addr, onConn)
}

// Listen is [Listen] with options.
func (c ListenConfig) Listen(l *uv.Loop, network, addr string, onConn func(*Socket)) (*Server, error) {
	const op = "uvnet.Listen"
	if err := l.Check(op); err != nil {
		return nil, err
	}
	if onConn == nil {
		return nil, uverr.Refuse(op, libuv.ErrNilCallback)
	}
	s := &Server{loop: l, onConn: onConn}
	if c.TLS != nil {
		if err := tlsconfig.CheckServer(c.TLS); err != nil {
			return nil, uverr.Refuse(op, err)
		}
		s.onConn = func(raw *Socket) { s.acceptTLS(raw, c, onConn) }
	}
	var err error
	s.handle, err = inet.Bind(l.Raw(), op, network, addr, c.ReusePort)
	if err != nil {
		return nil, err
	}
	if err := inet.Listen(s.handle, c.Backlog, s.accept); err != nil {
		return nil, uverr.At(err, addr)
	}
	s.addr = inet.LocalAddr(s.handle)
	return s, nil
}

func (s *Server) accept(err error) {
	if s.loop.Stopped() {
		return
	}
	var client handles.Stream
	if err == nil {
		client, err = inet.Accept(s.loop, s.handle)
	}
	if err != nil {
		heard := s.onError.Emit(err)
		if !heard {
			inet.WarnOfAccept(s.loop, s.addr, err)
		}
		return
	}
	s.connections++
	s.onConn(newSocket(s.loop, client, s))
}

func (s *Server) acceptTLS(raw *Socket, c ListenConfig, onConn func(*Socket)) {
	handshake(raw, asServer, c.TLS, limitHandshake(raw, c.HandshakeTimeout), func(socket *Socket, err error) {
		if err != nil {
			s.onTLSError.Emit(err)
		} else {
			onConn(socket)
		}
	})
}

// Addr returns a [*net.TCPAddr] or a [*net.UnixAddr]. Any goroutine may call it.
func (s *Server) Addr() net.Addr { return s.addr }

// Connections returns the number of its connections that are open.
func (s *Server) Connections() int {
	module.Own(s.loop, "uvnet.Server.Connections")
	return s.connections
}

// Close stops accepting. As in Node, the connections go on, and the server emits
// close when the last of them is closed. Later calls do nothing.
func (s *Server) Close() {
	if module.OwnUnlessStopped(s.loop, "uvnet.Server.Close") && !s.closing {
		s.closing = true
		uverr.Must(s.handle.Close(nil))
		s.closeIfDrained()
	}
}

func (s *Server) connectionClosed() {
	s.connections--
	s.loop.EmptySnapshot().Run(s.closeIfDrained) // the last connection's values are not the server's
}

func (s *Server) closeIfDrained() {
	if s.closing && s.connections == 0 {
		s.loop.NextTick(func() { s.onClose.Emit(struct{}{}) })
	}
}

// OnClose listens for the end of [Server.Close].
func (s *Server) OnClose(fn func()) (remove func()) {
	return module.ListenFor(s.loop, "uvnet.Server.OnClose", &s.onClose, fn)
}

// OnError listens for a failure to accept, which is otherwise logged through
// [log/slog], at most once in ten seconds. The server goes on.
func (s *Server) OnError(fn func(err error)) (remove func()) {
	return module.Listen(s.loop, "uvnet.Server.OnError", &s.onError, fn)
}

// OnTLSError is tlsClientError: it listens for handshakes that fail. Those
// connections are closed, and never reach onConn.
func (s *Server) OnTLSError(fn func(err error)) (remove func()) {
	return module.Listen(s.loop, "uvnet.Server.OnTLSError", &s.onTLSError, fn)
}

// Ref makes the server keep the loop alive, as a new one does.
func (s *Server) Ref() { setRef(s.loop, "uvnet.Server.Ref", s.handle.Ref) }

// Unref lets the loop end while the server listens. Its connections still keep it alive.
func (s *Server) Unref() { setRef(s.loop, "uvnet.Server.Unref", s.handle.Unref) }

func setRef(l *uv.Loop, op string, set func() error) {
	module.Own(l, op)
	uverr.Must(set())
}

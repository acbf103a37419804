package uvnet

import (
	"errors"
	"net"
	"net/netip"
	"slices"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/inet"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
	"github.com/go-libuv/libuv/uv/uvio"
)

// A UDPSocket sends and receives datagrams. It keeps the loop alive until it is
// closed. A datagram that arrives while nothing listens is dropped.
type UDPSocket struct {
	loop       *uv.Loop
	handle     *handles.UDP
	local      netip.AddrPort
	values     uv.Snapshot // of the call that opened it
	queued     int         // bytes that wait for the system, with their overhead
	needsDrain bool
	closed     bool

	onMessage        events.Emitter[handles.Datagram]
	onDrain          module.Signal
	onError, onClose events.Emitter[error]
}

// UDPConfig has the options of [ListenUDP]. The zero value is the default.
type UDPConfig struct {
	// ReuseAddr lets several sockets bind the address, as multicast receivers do.
	ReuseAddr bool
	// ReusePort shares the port's datagrams among the sockets that set it. It needs
	// libuv 1.49.
	ReusePort bool
}

// ListenUDP returns a socket that is bound to addr, whose host is as in [Listen].
func ListenUDP(l *uv.Loop, network, addr string) (*UDPSocket, error) {
	return UDPConfig{}.Listen(l, network, addr)
}

// Listen is [ListenUDP] with options.
func (c UDPConfig) Listen(l *uv.Loop, network, addr string) (*UDPSocket, error) {
	flags := inet.FlagIf(c.ReuseAddr, handles.UDPReuseAddr) | inet.FlagIf(c.ReusePort, handles.UDPReusePort)
	return openUDP(l, "uvnet.ListenUDP", network, addr, func(udp *handles.UDP, at netip.AddrPort, only6 bool) error {
		return udp.Bind(at, flags|inet.FlagIf(only6, handles.UDPIPv6Only))
	})
}

// DialUDP returns a socket on a free port that exchanges datagrams with addr alone.
// The host is an IP address or localhost.
func DialUDP(l *uv.Loop, network, addr string) (*UDPSocket, error) {
	return openUDP(l, "uvnet.DialUDP", network, addr, func(udp *handles.UDP, to netip.AddrPort, _ bool) error {
		return udp.Connect(to)
	})
}

func openUDP(l *uv.Loop, op, network, addr string, attach func(*handles.UDP, netip.AddrPort, bool) error) (*UDPSocket, error) {
	if err := l.Check(op); err != nil {
		return nil, err
	}
	s := &UDPSocket{loop: l, values: l.Snapshot()}
	var err error
	s.handle, err = inet.OpenOn(op, "udp", network, addr, func(at netip.AddrPort, only6 bool) (*handles.UDP, error) {
		udp, err := handles.NewUDPWith(l.Raw(), handles.UDPOptions{Batch: true})
		return inet.SetUp(udp, err,
			func() error { return attach(udp, at, only6) },
			func() (err error) {
				s.local, err = udp.LocalAddr()
				return err
			},
			func() error { return udp.RecvStart(s.receive) })
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *UDPSocket) receive(datagram handles.Datagram, err error) {
	switch {
	case s.closed || s.loop.Stopped():
	case err != nil:
		s.fail(err)
	default:
		s.onMessage.Emit(datagram)
	}
}

func (s *UDPSocket) fail(err error) {
	heard := s.onError.Emit(err)
	if !heard {
		inet.Warn(s.loop, "libuv: a UDP socket had an error, and goes on", s.Addr(), err)
	}
}

// OnMessage listens for datagrams. fn owns p, which may be empty.
func (s *UDPSocket) OnMessage(fn func(p []byte, from netip.AddrPort)) (remove func()) {
	module.Accept(s.loop, "uvnet.OnMessage", fn != nil)
	return s.OnMessageBorrowed(func(p []byte, from netip.AddrPort) { fn(slices.Clone(p), from) })
}

// OnMessageBorrowed is [UDPSocket.OnMessage] without the copy: p is valid only until
// fn returns, and fn must not change it.
func (s *UDPSocket) OnMessageBorrowed(fn func(p []byte, from netip.AddrPort)) (remove func()) {
	const op = "uvnet.OnMessageBorrowed"
	module.Accept(s.loop, op, fn != nil)
	return module.Listen(s.loop, op, &s.onMessage, func(d handles.Datagram) { fn(d.Data, inet.Unmapped(d.Addr)) })
}

// OnError listens for errors that come later than a call, such as a refusal by a
// connected socket's peer. The socket goes on. With no listener, they are logged through
// [log/slog], at most once in ten seconds.
func (s *UDPSocket) OnError(fn func(err error)) (remove func()) {
	return module.Listen(s.loop, "uvnet.OnError", &s.onError, fn)
}

// OnClose listens for the socket's last event. No error closes a UDP socket, so err is nil.
func (s *UDPSocket) OnClose(fn func(err error)) (remove func()) {
	return module.Listen(s.loop, "uvnet.OnClose", &s.onClose, fn)
}

// OnDrain listens for the moment when a socket that was full has sent everything.
func (s *UDPSocket) OnDrain(fn func()) (remove func()) {
	return module.ListenFor(s.loop, "uvnet.OnDrain", &s.onDrain, fn)
}

// Send is [UDPSocket.SendTo] for a socket from [DialUDP].
func (s *UDPSocket) Send(p []byte) (ready bool, err error) { return s.SendTo(p, netip.AddrPort{}) }

const (
	// queuedOverhead is about what a queued datagram costs beyond its data.
	queuedOverhead = 512
	// maxQueued bounds what a socket holds for a sender that ignores ready.
	maxQueued = 64 << 20
)

// SendTo sends one datagram. As [uvio.Stream.Send], it never waits, p may be reused at
// once, and ready is false while much is queued. Past 64 MiB a datagram is refused with
// [libuv.ENOBUFS]. An error leaves the socket open.
func (s *UDPSocket) SendTo(p []byte, to netip.AddrPort) (ready bool, err error) {
	const op = "uvnet.SendTo"
	if err := s.loop.Check(op); err != nil {
		return false, err
	}
	if s.closed {
		return false, uvio.ErrClosed
	}
	to = inet.Unmapped(to)
	if to.Addr().Is4() && s.local.Addr().Is6() {
		to = netip.AddrPortFrom(netip.AddrFrom16(to.Addr().As16()), to.Port())
	}
	err = s.handle.TrySend(p, to)
	if err == nil || !errors.Is(err, libuv.EAGAIN) {
		return err == nil, err
	}
	cost := len(p) + queuedOverhead
	if s.queued+cost > maxQueued {
		return false, uverr.Err(op, "", libuv.ENOBUFS)
	}
	s.values.Run(func() { _, err = s.handle.Send(slices.Clone(p), to, func(err error) { s.sent(cost, err) }) })
	if err != nil {
		return false, err
	}
	s.queued += cost
	s.needsDrain = s.needsDrain || s.queued >= uvio.HighWaterMark
	return s.queued < uvio.HighWaterMark, nil
}

func (s *UDPSocket) sent(cost int, err error) {
	s.queued -= cost
	if s.loop.Stopped() {
		return
	}
	s.closeIfSent()
	if err != nil {
		s.fail(err)
	}
	if s.queued == 0 && s.needsDrain && !s.closed {
		s.needsDrain = false
		s.onDrain.Emit(struct{}{})
	}
}

// Close closes the socket, once the system has taken what is queued. It emits no more
// messages meanwhile. Later calls do nothing.
func (s *UDPSocket) Close() {
	if module.OwnUnlessStopped(s.loop, "uvnet.Close") && !s.closed {
		s.closed = true
		s.closeIfSent()
	}
}

func (s *UDPSocket) closeIfSent() {
	if s.closed && s.queued == 0 {
		uverr.Must(s.handle.Close(nil))
		s.loop.NextTick(func() { s.onClose.Emit(nil) })
	}
}

// Addr returns a [*net.UDPAddr]. Any goroutine may call it.
func (s *UDPSocket) Addr() net.Addr { return net.UDPAddrFromAddrPort(s.local) }

// Handle returns the libuv handle underneath, for broadcast, multicast and its other
// options. Receiving and closing are the socket's.
func (s *UDPSocket) Handle() *handles.UDP { return s.handle }

// Ref makes the socket keep the loop alive, as a new one does.
func (s *UDPSocket) Ref() { setRef(s.loop, "uvnet.Ref", s.handle.Ref) }

// Unref lets the loop end while the socket waits for datagrams.
func (s *UDPSocket) Unref() { setRef(s.loop, "uvnet.Unref", s.handle.Unref) }

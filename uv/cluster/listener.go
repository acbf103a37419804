package cluster

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/inet"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

const listenOp = "cluster.Listen"

// A Listener is a worker's share of a port.
type Listener struct {
	member   *Member
	number   uint32
	endpoint endpoint
	values   uv.Snapshot // of the call of Listen
	onConn   func(*uvnet.Socket)
	onClose  func()        // may be nil
	addr     net.Addr      // nil until the primary has answered
	shared   inet.Listener // nil under round robin

	promise  *uv.Promise[*Listener]
	resolver uv.Resolver[*Listener]
}

// Listen is [uvnet.Listen] for a port that the workers share. Those that give the same
// network and address get the same port, even if its number is 0. A relative path starts
// from the primary's directory.
//
// If the worker disconnects first, the promise is rejected with [ErrDisconnected], which
// never counts as an unhandled rejection.
func (m *Member) Listen(network, addr string, onConn func(*uvnet.Socket)) *uv.Promise[*Listener] {
	return m.listen(network, addr, onConn, nil)
}

// A Server takes connections until it is shut down, as that of package uvhttp does.
type Server interface {
	Serve(*uvnet.Socket)
	Shutdown(context.Context) *uv.Promise[struct{}]
}

// Serve is [Member.Listen] for a server, which is shut down when the listener closes,
// as it does when the worker disconnects.
func (m *Member) Serve(network, addr string, server Server) *uv.Promise[*Listener] {
	if server == nil {
		return m.listen(network, addr, nil, nil)
	}
	return m.listen(network, addr, server.Serve, func() {
		m.openWork++
		server.Shutdown(context.Background()).Finally(m.endWork)
	})
}

func (m *Member) listen(network, addr string, onConn func(*uvnet.Socket), onClose func()) *uv.Promise[*Listener] {
	module.Own(m.loop, listenOp)
	if onConn == nil {
		return uv.Rejected[*Listener](m.loop, uverr.Refuse(listenOp, libuv.ErrNilCallback))
	}
	m.lastListener++
	l := &Listener{member: m, number: m.lastListener, endpoint: m.endpointFor(network, addr), onConn: onConn, onClose: onClose}
	l.values = m.loop.Snapshot()
	l.promise, l.resolver = uv.WithResolvers[*Listener](m.loop)
	m.listeners[l.number] = l
	if m.leaving {
		l.Close()
	} else {
		m.sendControl(controlMessage{Act: actBind, Listener: l.number, Place: l.endpoint})
	}
	return l.promise
}

// endpointFor returns an endpoint that none of the worker's listeners has. For any port but 0,
// the primary then fails to bind a second.
func (m *Member) endpointFor(network, addr string) endpoint {
	used := map[endpoint]bool{}
	for _, l := range m.listeners {
		used[l.endpoint] = true
	}
	at := endpoint{Network: network, Address: addr}
	for used[at] {
		at.Index++
	}
	return at
}

// bound takes the primary's answer to the request to bind.
func (l *Listener) bound(answer controlMessage) {
	switch {
	case answer.Cause != "":
		l.fail(&libuv.Error{Op: listenOp, Path: l.endpoint.Address, Code: answer.Code, Cause: errors.New(answer.Cause)})
	case answer.Code != 0:
		l.fail(uverr.Err(listenOp, l.endpoint.Address, answer.Code))
	case l.endpoint.Network == inet.Unix:
		l.start(&net.UnixAddr{Net: inet.Unix, Name: answer.Address})
	default:
		address, _ := netip.ParseAddrPort(answer.Address)
		l.start(net.TCPAddrFromAddrPort(address))
	}
}

// take gets a socket from the primary: a connection, or at first the port itself.
func (l *Listener) take(socket handles.Stream) {
	if l.addr == nil {
		l.acceptFrom(socket)
	} else {
		l.serve(socket)
	}
}

// acceptFrom takes the primary's answer under the [Shared] policy.
func (l *Listener) acceptFrom(socket handles.Stream) {
	l.shared = socket.(inet.Listener)
	if err := inet.Listen(l.shared, 0, l.accept); err != nil {
		l.fail(uverr.At(err, l.endpoint.Address))
	} else {
		l.start(inet.LocalAddr(socket))
	}
}

func (l *Listener) start(addr net.Addr) {
	l.addr = addr
	l.member.sendControl(controlMessage{Act: actListening, Listener: l.number})
	l.resolver.Resolve(l)
}

func (l *Listener) fail(err error) {
	l.resolver.Reject(err)
	l.unlisten()
}

func (l *Listener) unlisten() {
	delete(l.member.listeners, l.number)
	l.member.sendControl(controlMessage{Act: actUnlisten, Listener: l.number})
	if l.shared != nil {
		uverr.Must(l.shared.Close(nil))
	}
}

func (l *Listener) accept(err error) {
	if l.member.loop.Stopped() {
		return
	}
	var conn handles.Stream
	if err == nil {
		conn, err = inet.Accept(l.member.loop, l.shared)
	}
	if err != nil {
		inet.WarnOfAccept(l.member.loop, l.addr, err)
		return
	}
	l.serve(conn)
}

func (l *Listener) serve(conn handles.Stream) {
	m := l.member
	socket, err := uvnet.NewSocket(m.loop, conn)
	uverr.Must(err)
	m.openWork++
	socket.OnClose(func(error) { m.loop.NextTick(m.endWork) }) // after the user's listeners
	l.values.Run(func() { l.onConn(socket) })
}

// Addr returns a [*net.TCPAddr] or a [*net.UnixAddr]. Any goroutine may call it.
func (l *Listener) Addr() net.Addr { return l.addr }

// Close stops taking connections, and leaves those that it has. The port closes with the
// last worker's listener. Later calls do nothing.
func (l *Listener) Close() {
	m := cmp.Or(l.member, new(Member)) // a zero one has no loop, and is refused
	if !module.OwnUnlessStopped(m.loop, "cluster.Listener.Close") || m.listeners[l.number] == nil {
		return
	}
	l.unlisten()
	if l.addr == nil {
		l.promise.OnSettled(func(*Listener, error) {}) // so that the rejection is not unhandled
		l.resolver.Reject(uverr.Refuse(listenOp, ErrDisconnected))
	}
	if l.onClose != nil {
		l.onClose()
	}
}

package uvnet

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
)

var errNilSocket = errors.New("nil socket")

// TLSClient shakes hands as a client over raw, and gives the socket to use from then
// on. config needs a ServerName. If the handshake fails, or takes longer than
// [DefaultHandshakeTimeout], raw is closed.
//
// It removes raw's data listeners, and nothing else may read or write raw afterwards.
func TLSClient(raw *Socket, config *tls.Config) *uv.Promise[*Socket] {
	return upgrade("uvnet.TLSClient", raw, tls.Client, config)
}

// TLSServer is [TLSClient] for the server's side.
func TLSServer(raw *Socket, config *tls.Config) *uv.Promise[*Socket] {
	return upgrade("uvnet.TLSServer", raw, tls.Server, config)
}

// A role is [tls.Client] or [tls.Server].
type role func(net.Conn, *tls.Config) *tls.Conn

func upgrade(op string, raw *Socket, as role, config *tls.Config) *uv.Promise[*Socket] {
	if raw == nil || raw.Stream == nil {
		panic(core.Refuse(op, errNilSocket))
	}
	module.Own(raw.Loop(), op)
	promise, r := uv.WithResolvers[*Socket](raw.Loop())
	handshake(raw, as, cmp.Or(config, new(tls.Config)), 0, func(s *Socket, err error) { module.Settle(r, s, err) })
	return promise
}

// handshake runs in a task, the only time that crypto/tls waits. done is a plain
// microtask, so that its panic is uncaught as any listener's is.
func handshake(raw *Socket, as role, config *tls.Config, timeout time.Duration, done func(*Socket, error)) {
	l, device := raw.Loop(), newSecure(raw)
	device.conn = as(&device.records, config)
	shaken := uv.Async(l, func(*uv.Task) (struct{}, error) {
		_ = raw.Blocking().SetReadDeadline(time.Now().Add(cmp.Or(timeout, DefaultHandshakeTimeout)))
		defer func() { _ = raw.Blocking().SetReadDeadline(time.Time{}) }() // both fail only if it is closed
		return struct{}{}, device.conn.Handshake()
	})
	uv.Handle(shaken, func(_ struct{}, err error, _ uv.Resolver[struct{}]) {
		var socket *Socket
		if err != nil {
			err = fmt.Errorf("TLS handshake with %v: %w", raw.RemoteAddr(), err)
			raw.Close()
		} else {
			socket = &Socket{secure: device}
			device.open(socket)
		}
		l.QueueMicrotask(func() { done(socket, err) })
	})
}

// TLS returns what the handshake settled, or nil for a socket without TLS.
func (s *Socket) TLS() *tls.ConnectionState {
	if module.Own(s.Loop(), "uvnet.TLS"); s.secure == nil {
		return nil
	}
	return new(s.secure.conn.ConnectionState())
}

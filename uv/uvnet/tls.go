package uvnet

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

var errNilSocket = errors.New("nil socket")

// TLSClient does the handshake of a client over raw, and gives the socket to use from then
// on. config needs a ServerName. If the handshake fails, or takes longer than
// [DefaultHandshakeTimeout], raw is closed.
//
// It removes raw's data listeners, and nothing else may read or write raw afterwards.
func TLSClient(raw *Socket, config *tls.Config) *uv.Promise[*Socket] {
	return TLSClientContext(context.Background(), raw, config)
}

// TLSClientContext is [TLSClient] for a handshake that fails when ctx ends, with an error
// that matches the cause. After the handshake, ctx does not matter.
func TLSClientContext(ctx context.Context, raw *Socket, config *tls.Config) *uv.Promise[*Socket] {
	return upgrade(ctx, "uvnet.TLSClient", raw, asClient, config)
}

// TLSServer is [TLSClient] for the server's side.
func TLSServer(raw *Socket, config *tls.Config) *uv.Promise[*Socket] {
	return TLSServerContext(context.Background(), raw, config)
}

// TLSServerContext is [TLSClientContext] for the server's side.
func TLSServerContext(ctx context.Context, raw *Socket, config *tls.Config) *uv.Promise[*Socket] {
	return upgrade(ctx, "uvnet.TLSServer", raw, asServer, config)
}

// A role is one side of a TLS connection.
type role int

const (
	asClient role = iota
	asServer
)

func upgrade(ctx context.Context, op string, raw *Socket, as role, config *tls.Config) *uv.Promise[*Socket] {
	if raw == nil || raw.Stream == nil {
		panic(uverr.Refuse(op, errNilSocket))
	}
	l := raw.Loop()
	module.Own(l, op)
	if ctx == nil {
		return uv.Rejected[*Socket](l, uverr.Refuse(op, uverr.ErrNilContext))
	}
	if ctx.Err() != nil {
		raw.Close()
		return uv.Rejected[*Socket](l, context.Cause(ctx))
	}
	promise, r := uv.WithResolvers[*Socket](l)
	unwatch := l.OnDone(ctx, raw.CloseWithError)
	done := func(s *Socket, err error) {
		unwatch()
		if err == nil && ctx.Err() != nil { // its callback may not have run yet
			err = context.Cause(ctx)
			s.CloseWithError(err)
		}
		r.Settle(s, err)
	}
	if as == asClient {
		done = tracerOf(ctx).handshake(done)
	}
	handshake(raw, as, cmp.Or(config, new(tls.Config)), limitHandshake(raw, 0), done)
	return promise
}

// limitHandshake returns a timer that closes raw. A timeout of zero is the default.
func limitHandshake(raw *Socket, timeout time.Duration) *look.Timer {
	return look.After(raw.Loop(), cmp.Or(timeout, DefaultHandshakeTimeout), func() { raw.CloseWithError(os.ErrDeadlineExceeded) })
}

// handshake does the handshake in a task, since crypto/tls has to wait. It then stops the timer
// that limits it, and calls done.
func handshake(raw *Socket, as role, config *tls.Config, timer *look.Timer, done func(*Socket, error)) {
	l, d := raw.Loop(), newTLSDevice(raw)
	if as == asClient {
		d.conn = tls.Client(&d.records, config)
	} else {
		d.conn = tls.Server(&d.records, config)
	}
	d.records.timer = timer
	l.Async(func(*uv.Task) error { return d.conn.Handshake() }).OnSettled(func(_ struct{}, err error) {
		timer.Stop()
		d.records.timer = nil
		if err != nil {
			err = fmt.Errorf("TLS handshake with %v: %w", raw.RemoteAddr(), err)
			raw.Close()
			done(nil, err)
			return
		}
		if as == asClient && config.Renegotiation != tls.RenegotiateNever && d.conn.ConnectionState().Version < tls.VersionTLS13 {
			d.records.renegotiation = newRenegotiation(d)
		}
		socket := &Socket{secure: d}
		d.open(socket)
		done(socket, nil)
	})
}

// TLS returns what the last handshake settled, or nil for a socket without TLS.
func (s *Socket) TLS() *tls.ConnectionState {
	module.Own(s.Loop(), "uvnet.TLS")
	switch {
	case s.secure == nil:
		return nil
	case s.secure.renegotiating():
		return new(s.secure.records.renegotiation.state)
	}
	return new(s.secure.conn.ConnectionState())
}

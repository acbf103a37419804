package uvnet_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http/httptrace"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

func resolvingTo(l *uv.Loop, ips ...string) uvnet.Dialer {
	return uvnet.Dialer{Lookup: func(string) *uv.Promise[[]netip.Addr] {
		var found []netip.Addr
		for _, ip := range ips {
			found = append(found, netip.MustParseAddr(ip))
		}
		return uv.Resolved(l, found)
	}}
}

// jam makes an address where connecting hangs: a server whose backlog is full.
func jam(t *testing.T, at string) (addr string) {
	testkit.SkipOnWindows(t, "a full backlog does not make connecting hang")
	server := testkit.Must(handles.NewTCP(testkit.NewLoop(t)))
	require.NoError(t, server.Bind(netip.MustParseAddrPort(at), 0))
	require.NoError(t, server.Listen(0, func(error) {}))
	bound := net.TCPAddrFromAddrPort(testkit.Must(server.LocalAddr()))
	dialFromGo(t, bound)
	return bound.String()
}

// refuse holds addresses without listening, so that no other program can answer there.
func refuse(t *testing.T, port string, ips ...string) {
	loop := testkit.NewLoop(t)
	for _, ip := range ips {
		socket := testkit.Must(handles.NewTCP(loop))
		_ = socket.Bind(netip.MustParseAddrPort(net.JoinHostPort(ip, port)), 0) // the machine may lack IPv6
		require.NotErrorIs(t, testkit.ErrorOf(socket.LocalAddr()), libuv.EADDRINUSE)
	}
}

func TestDialTriesEachAddressOfAName(t *testing.T) {
	_, port, _ := net.SplitHostPort(jam(t, "127.0.0.2:0"))
	refuse(t, port, "127.0.0.3", "127.0.0.4", "::1")
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		defer testkit.Must(uvnet.Listen(l, "tcp", "127.0.0.1:"+port, (*uvnet.Socket).Close)).Close()
		for _, dialer := range []uvnet.Dialer{{}, resolvingTo(l, "::1", "127.0.0.3", "127.0.0.2", "127.0.0.1")} {
			socket := testkit.Must(dialer.Dial(t.Context(), l, "tcp", "localhost:"+port).Await(tk))
			assert.Equal(t, "127.0.0.1:"+port, socket.RemoteAddr().String())
		}

		_, err := resolvingTo(l, "127.0.0.3", "127.0.0.4", "::1").Dial(t.Context(), l, "tcp", "localhost:"+port).Await(tk)
		assert.ErrorIs(t, err, libuv.ECONNREFUSED)
		assert.Regexp(t, `(?s)127.0.0.3.*::1.*127.0.0.4`, fmt.Sprint(err))
		_, err = resolvingTo(l, "::1").Dial(t.Context(), l, "tcp4", "localhost:"+port).Await(tk)
		assert.ErrorIs(t, err, libuv.EAI_NODATA)
	})
}

func TestDialGivesUp(t *testing.T) {
	addr := jam(t, anyPort)
	_, port, _ := net.SplitHostPort(addr)
	refuse(t, port, "::1")
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		_, err := uvnet.Dialer{Timeout: 10 * time.Millisecond}.Dial(t.Context(), l, "tcp", addr).Await(tk)
		assert.ErrorIs(t, err, os.ErrDeadlineExceeded)

		defer testkit.BlockPool(t, l.Raw())()
		for _, to := range []string{addr, "localhost:" + port} { // in the connect, and in the lookup
			ctx, cancel := context.WithCancel(t.Context())
			l.SetImmediate(cancel)
			assert.ErrorIs(t, testkit.ErrorOf(uvnet.Dialer{}.Dial(ctx, l, "tcp", to).Await(tk)), context.Canceled)
		}

		assert.ErrorIs(t, testkit.ErrorOf(uvnet.Dial(l, "unix", testkit.PipeName(t)).Await(tk)), os.ErrNotExist)
		assert.ErrorContains(t, testkit.ErrorOf(uvnet.Dial(l, "tcp", "no port").Await(tk)), "missing port")
		var none context.Context
		assert.ErrorContains(t, testkit.ErrorOf(uvnet.Dialer{}.Dial(none, l, "tcp", addr).Await(tk)), "nil context")
		uvnet.Dial(l, "tcp", addr)
		l.SetImmediate(l.Stop)
	})
}

func TestADialThatSucceededWhileTheLoopWasBusyDoesNotTimeOut(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		listener := testkit.Must(net.Listen("tcp", anyPort))
		defer listener.Close()
		nextCheck(tk)
		dial := uvnet.Dialer{Timeout: brief}.Dial(t.Context(), l, "tcp", listener.Addr().String())
		defer testkit.Must(listener.Accept()).Close()
		time.Sleep(2 * brief)
		testkit.Must(dial.Await(tk)).Close()
	})
}

func TestATraceHearsOfEachStep(t *testing.T) {
	id := testkit.NewIdentity(t)
	_, port, _ := net.SplitHostPort(jam(t, "127.0.0.2:0"))
	refuse(t, port, "127.0.0.3")
	var steps string
	note := func(values ...any) { steps += strings.ReplaceAll(fmt.Sprintln(values...), ":"+port, "") }
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{
		DNSStart:          func(info httptrace.DNSStartInfo) { note("look up", info.Host) },
		DNSDone:           func(info httptrace.DNSDoneInfo) { note("found", len(info.Addrs)) },
		ConnectStart:      func(network, addr string) { note("try", network, addr) },
		ConnectDone:       func(_, addr string, err error) { note(addr, err == nil) },
		TLSHandshakeStart: func() { note("handshake") },
		TLSHandshakeDone:  func(state tls.ConnectionState, err error) { note(state.ServerName, err) },
	})
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		defer testkit.Must(uvnet.ListenTLS(l, "tcp", "127.0.0.1:"+port, id.Server, (*uvnet.Socket).Close)).Close()
		dialer := resolvingTo(l, "127.0.0.3", "127.0.0.2", "127.0.0.1")
		dialer.TLS = id.Client
		testkit.Must(dialer.Dial(ctx, l, "tcp", "localhost:"+port).Await(tk)).Close()
	})
	assert.Equal(t, `look up localhost
found 3
try tcp 127.0.0.3
127.0.0.3 false
try tcp 127.0.0.2
try tcp 127.0.0.1
127.0.0.2 false
127.0.0.1 true
handshake
localhost <nil>
`, steps)
}

// unannounced is a context of whose end the loop has not yet been told.
type unannounced struct {
	context.Context
	err error
}

func (c *unannounced) Err() error { return c.err }

func TestACancelThatCameFirstWinsOverADial(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		server := testkit.Must(uvnet.Listen(l, "tcp", anyPort, func(s *uvnet.Socket) { s.Resume() }))
		defer server.Close()
		ctx := &unannounced{Context: context.WithoutCancel(t.Context())}
		dial := uvnet.Dialer{}.Dial(ctx, l, "tcp", server.Addr().String())
		ctx.err = context.Canceled
		assert.ErrorIs(t, testkit.ErrorOf(dial.Await(tk)), context.Canceled)
	})
}

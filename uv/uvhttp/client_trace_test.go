package uvhttp_test

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/textproto"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

// traceAll gives the name of each hook to called.
func traceAll(ctx context.Context, called func(name string)) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn:           func(string) { called("GetConn") },
		DNSStart:          func(httptrace.DNSStartInfo) { called("DNSStart") },
		DNSDone:           func(httptrace.DNSDoneInfo) { called("DNSDone") },
		ConnectStart:      func(_, _ string) { called("ConnectStart") },
		ConnectDone:       func(_, _ string, _ error) { called("ConnectDone") },
		TLSHandshakeStart: func() { called("TLSHandshakeStart") },
		TLSHandshakeDone:  func(tls.ConnectionState, error) { called("TLSHandshakeDone") },
		GotConn: func(info httptrace.GotConnInfo) {
			called(map[bool]string{false: "GotConn", true: "Reused"}[info.Reused])
		},
		WroteHeaders:         func() { called("WroteHeaders") },
		Wait100Continue:      func() { called("Wait100Continue") },
		GotFirstResponseByte: func() { called("GotFirstResponseByte") },
		Got100Continue:       func() { called("Got100Continue") },
		WroteRequest:         func(httptrace.WroteRequestInfo) { called("WroteRequest") },
		PutIdleConn:          func(error) { called("PutIdleConn") },
	})
}

func TestHooksRunInOrderWhereTheCallerIs(t *testing.T) {
	id := testkit.NewIdentity(t)
	waiting := make(chan struct{}, 1)
	s := startFake(t, id.Server, func(c fakeConn) {
		for r := c.head(); r != nil; r = c.head() {
			<-waiting
			say(c, "HTTP/1.1 100 Continue\r\n\r\n")
			_, _ = io.Copy(io.Discard, r.Body)
			say(c, okReply)
		}
	})
	l := testkit.StartLoop(t)
	var user uv.Local[string]
	for _, inTask := range []bool{true, false} {
		transport := uvhttp.NewTransport(l)
		transport.Dialer.TLS, transport.ExpectContinueTimeout = id.Client, 1<<62
		transport.Dialer.Lookup = func(string) *uv.Promise[[]netip.Addr] {
			_, known := user.Get(l)
			assert.Equal(t, inTask, known)
			return uv.Resolved(l, []netip.Addr{netip.MustParseAddr("127.0.0.1")})
		}
		hooksOf := func(name string) string {
			var log traceLog
			r := newRequest(t, "PUT", strings.Replace(s.url, "127.0.0.1", "localhost", 1), strings.NewReader("body"))
			r.Header.Set("Expect", "100-continue")
			r = r.WithContext(traceAll(r.Context(), func(hook string) {
				log.add(hook)
				if seen, _ := user.Get(l); inTask {
					assert.Equal(t, name, seen, hook)
				} else {
					turnLoop(l) // it may block
				}
				if hook == "Wait100Continue" {
					waiting <- struct{}{}
				}
			}))
			send := func() { assert.Equal(t, "ok", bodyOf(testkit.Must(transport.RoundTrip(r)))) }
			if inTask {
				testkit.On(l, func(*uv.Task) bool { user.Run(l, name, send); return true })
			} else {
				send()
			}
			return strings.Join(log.all(), " ")
		}
		const rest = " WroteHeaders Wait100Continue GotFirstResponseByte Got100Continue WroteRequest PutIdleConn"
		assert.Equal(t, "GetConn DNSStart DNSDone ConnectStart ConnectDone TLSHandshakeStart TLSHandshakeDone GotConn"+rest, hooksOf("first"))
		assert.Equal(t, "GetConn Reused"+rest, hooksOf("second"))
	}
}

func TestAHookTakesInterimRepliesOrEndsTheRequest(t *testing.T) {
	hint := "HTTP/1.1 103 Early Hints\r\nLink: " + text(1000) + "\r\n\r\n"
	s := startFake(t, nil, func(c fakeConn) {
		for c.skipRequest() {
			say(c, strings.Repeat(hint, 300)+okReply) // more than the limit, in all
		}
	})
	for name, transport := range ourTransports(t) {
		send := func(hook func() error) (*http.Response, error) {
			trace := &httptrace.ClientTrace{Got1xxResponse: func(int, textproto.MIMEHeader) error { return hook() }}
			return transport.RoundTrip(newRequest(t, "GET", s.url, nil).WithContext(httptrace.WithClientTrace(t.Context(), trace)))
		}
		hints, enough := 0, errors.New("enough")
		assert.Equal(t, "ok", bodyOf(testkit.Must(send(func() error { hints++; return nil }))), name)
		assert.Equal(t, 300, hints, name)
		assert.ErrorIs(t, testkit.ErrorOf(send(func() error { return enough })), enough, name)
	}
}

func TestAHooksPanicFreesTheConnection(t *testing.T) {
	s := startFake(t, nil, answerOK)
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		for _, bad := range []string{"GotConn", "WroteHeaders", "GotFirstResponseByte"} {
			ctx := traceAll(t.Context(), func(hook string) {
				if hook == bad {
					panic(bad)
				}
			})
			assert.ErrorAs(t, testkit.ErrorOf(uvhttp.FetchContext(ctx, l, s.url).Await(tk)), new(*uv.PanicError))
			assert.Zero(t, openSockets(l), bad)
		}
	})
}

func TestAPooledConnectionKeepsNoValueOfItsFirstUser(t *testing.T) {
	s := startFake(t, nil, func(c fakeConn) {
		c.skipRequest()
		say(c, okReply)
		c.skipRequest()
		say(c, "HTTP/1.1 101 Switching Protocols\r\n\r\n")
		_, _ = io.Copy(c, c.in)
	})
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		var user uv.Local[*[64]byte]
		collected := make(chan struct{})
		func() {
			first := new([64]byte)
			runtime.AddCleanup(first, func(done chan struct{}) { close(done) }, collected)
			user.Run(l, first, func() { bodyOf(testkit.Must(uvhttp.Fetch(l, s.url).Await(tk))) })
		}()
		collectUntil(tk, collected)

		socket, _ := testkit.Must(uvhttp.Fetch(l, s.url).Await(tk)).Body.(*uvhttp.Upgraded).Socket()
		defer socket.Close()
		known, r := uv.WithResolvers[bool](l)
		socket.OnData(func([]byte) {
			_, ok := user.Get(l)
			r.Resolve(ok)
		})
		socket.Resume()
		require.NoError(t, testkit.ErrorOf(socket.Send([]byte("x"))))
		assert.False(t, testkit.Must(known.Await(tk)))
	})
	assert.EqualValues(t, 1, s.accepted.Load())
}

package uvhttp_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

func openSockets(l *uv.Loop) (count int) {
	for object := range (*core.Loop)(l.Raw()).Objects() {
		if tcp, ok := object.Handle.(*handles.TCP); ok && !tcp.IsClosing() {
			count++
		}
	}
	return count
}

func TestAConnectionThatChangedWhileTheLoopWasBusyIsNotReused(t *testing.T) {
	id := testkit.NewIdentity(t)
	for name, change := range map[string]func(fakeConn){
		"closed":     func(c fakeConn) { _ = c.Close() },
		"timed out":  func(c fakeConn) { say(c, "HTTP/1.1 408 Request Timeout\r\nContent-Length: 0\r\n\r\n") },
		"written to": func(c fakeConn) { say(c, "HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nforged") },
	} {
		for _, config := range []*tls.Config{nil, id.Server} {
			t.Run(fmt.Sprint(name, " TLS=", config != nil), func(t *testing.T) {
				conns := make(chan fakeConn, 2)
				s := startFake(t, config, func(c fakeConn) {
					c.skipRequest()
					say(c, okReply)
					conns <- c
					c.untilClosed()
				})
				testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
					client := uvhttp.Client(l)
					transportOf(client).Dialer.TLS = id.Client
					assert.Equal(t, "ok", bodyOf(testkit.Must(client.Get(s.url))))
					change(<-conns)
					assert.Equal(t, "ok", bodyOf(testkit.Must(client.Post(s.url, "", unsized("not repeatable")))))
				})
				assert.EqualValues(t, 2, s.accepted.Load())
			})
		}
	}
}

func TestARequestThatSaysCloseIsTheConnectionsLast(t *testing.T) {
	s := startFake(t, nil, answerOK)
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		for _, value := range []string{"close", "TE, Close"} {
			r := newRequest(t, "GET", s.url, nil)
			r.Header.Set("Connection", value)
			assert.Equal(t, "ok", bodyOf(testkit.Must(uvhttp.Client(l).Do(r))))
			assert.Zero(t, openSockets(l))
		}
	})
}

func TestARequestOfWhichNothingWasSentIsRepeated(t *testing.T) {
	against(t, echo, func(_ *uv.Task, client *http.Client, url string) {
		bodyOf(testkit.Must(client.Get(url)))
		trace := &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) {
			if info.Reused {
				_ = info.Conn.Close()
			}
		}}
		r := newRequest(t, "POST", url, strings.NewReader("once"))
		assert.Equal(t, "once", bodyOf(testkit.Must(client.Do(r.WithContext(httptrace.WithClientTrace(r.Context(), trace))))))
	})
}

func TestAnAnswerThatCameWhileTheLoopWasBusyIsNoStall(t *testing.T) {
	asked, answered := make(chan fakeConn), make(chan struct{})
	s := startFake(t, nil, func(c fakeConn) {
		c.skipRequest()
		asked <- c
		<-answered
	})
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		transport := uvhttp.NewTransport(l)
		transport.StallTimeout = time.Millisecond
		trace := &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) {
			l.SetImmediate(func() {
				say(<-asked, okReply)
				close(answered)
				time.Sleep(5 * time.Millisecond)
			})
		}}
		r := newRequest(t, "GET", s.url, nil)
		assert.Equal(t, "ok", bodyOf(testkit.Must(transport.RoundTrip(r.WithContext(httptrace.WithClientTrace(r.Context(), trace))))))
	})
}

func TestThePoolHasALimitForEachHostAndInAll(t *testing.T) {
	servers := []*fakeServer{startFake(t, nil, answerOK), startFake(t, nil, answerOK), startFake(t, nil, answerOK)}
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		transport := transportOf(uvhttp.Client(l))
		transport.MaxIdlePerHost, transport.MaxIdle = 2, 3
		testkit.Must(uv.All(l, uvhttp.Fetch(l, servers[0].url), uvhttp.Fetch(l, servers[0].url), uvhttp.Fetch(l, servers[0].url)).Await(tk))
		assert.LessOrEqual(t, openSockets(l), 2)
		for _, i := range []int{1, 2, 1, 2} {
			bodyOf(testkit.Must(uvhttp.Fetch(l, servers[i].url).Await(tk)))
		}
		assert.Equal(t, 3, openSockets(l))

		copied := *transport // whose settings could differ
		bodyOf(testkit.Must(copied.RoundTrip(newRequest(t, "GET", servers[2].url, nil))))
		transport.CloseIdleConnections()
		assert.Equal(t, 1, openSockets(l))
	})
	assert.EqualValues(t, 1, servers[1].accepted.Load())
	assert.EqualValues(t, 2, servers[2].accepted.Load())
}

func TestAShortReplyFreesItsConnectionBeforeItIsRead(t *testing.T) {
	s := startFake(t, nil, answerOK)
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		first, second := testkit.Must(uvhttp.Fetch(l, s.url).Await(tk)), testkit.Must(uvhttp.Fetch(l, s.url).Await(tk))
		assert.Equal(t, "okok", bodyOf(first)+bodyOf(second))
	})
	assert.EqualValues(t, 1, s.accepted.Load())
}

func TestAReplyThatIsDroppedFreesItsConnection(t *testing.T) {
	for name, reply := range map[string]string{
		"endless":  "HTTP/1.1 200 OK\r\n" + chunked + "Trailer: A\r\n\r\n2\r\nok\r\n",
		"large":    "HTTP/1.1 200 OK\r\nContent-Length: 999999\r\n\r\n" + text(300_000),
		"upgraded": "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: x\r\n\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			closed := make(chan chan struct{}, 1)
			s := startFake(t, nil, func(c fakeConn) {
				defer close(<-closed)
				c.skipRequest()
				say(c, reply)
				c.untilClosed()
			})
			testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
				for _, transport := range []http.RoundTripper{uvhttp.NewTransport(l), uvhttp.OffLoopTransport(l, theirTransport(t))} {
					done := make(chan struct{})
					closed <- done
					require.NoError(t, testkit.ErrorOf(transport.RoundTrip(newRequest(t, "GET", s.url, nil))))
					collectUntil(tk, done)
				}
			})
		})
	}
}

func TestAReplyThatIsKeptLosesNothingHoweverLateItIsRead(t *testing.T) {
	for _, size := range []int{30_000, 3 << 20} {
		s := startFake(t, nil, func(c fakeConn) {
			c.skipRequest()
			say(c, "HTTP/1.1 200 OK\r\n\r\n"+text(size))
		})
		testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
			body := testkit.Must(uvhttp.Fetch(l, s.url).Await(tk)).Body
			defer body.Close()
			for range 3 {
				testkit.LiveHeap()
				testkit.Must(l.Sleep(time.Millisecond).Await(tk))
			}
			for size < 64<<10 && openSockets(l) > 0 { // all has come, so it needs no descriptor
				testkit.Must(l.Sleep(time.Millisecond).Await(tk))
			}
			assert.True(t, text(size) == string(testkit.Must(io.ReadAll(body))))
		})
	}
}

func TestAnUpgradedBodyCanBeHalfClosed(t *testing.T) {
	s := startFake(t, nil, func(c fakeConn) {
		c.head()
		say(c, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: x\r\n\r\nearly ")
		say(c, "got "+string(testkit.Must(io.ReadAll(c.in))))
	})
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		for _, transport := range []http.RoundTripper{uvhttp.NewTransport(l), uvhttp.OffLoopTransport(l, theirTransport(t))} {
			ctx, cancel := l.WithCancel(t.Context())
			response := testkit.Must(transport.RoundTrip(newRequest(t, "GET", s.url, nil).WithContext(ctx)))
			cancel() // which no longer matters
			conn := response.Body.(*uvhttp.Upgraded)
			say(conn, text(200_000))
			require.NoError(t, conn.CloseWrite())
			assert.True(t, "early got "+text(200_000) == bodyOf(response))
			assert.ErrorIs(t, testkit.ErrorOf(conn.Read(make([]byte, 1))), net.ErrClosed)
		}
	})
}

func TestEveryWayToCancelGivesItsCause(t *testing.T) {
	cause := errors.New("the cause")
	s := startFake(t, nil, func(c fakeConn) {
		if r := c.head(); r != nil && r.URL.Path == "/body" {
			say(c, "HTTP/1.1 200 OK\r\n\r\nsome")
		}
		c.untilClosed()
	})
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		soon := func() context.Context {
			ctx, cancel := context.WithCancelCause(t.Context())
			l.SetTimeout(time.Millisecond, func() { cancel(cause) })
			return ctx
		}
		assert.ErrorIs(t, testkit.ErrorOf(uvhttp.FetchContext(soon(), l, s.url).Await(tk)), cause)
		response := testkit.Must(uvhttp.Fetch(l, s.url+"/body").Await(tk))
		assert.ErrorIs(t, testkit.ErrorOf(uvhttp.ReadBodyContext(soon(), l, response, 100).Await(tk)), cause)

		r := newRequest(t, "GET", s.url, nil)
		r.Cancel = soon().Done() //nolint:staticcheck // old callers use it
		assert.ErrorIs(t, testkit.ErrorOf(uvhttp.FetchRequest(l, r).Await(tk)), context.Canceled)
		assert.ErrorIs(t, testkit.ErrorOf(uvhttp.FetchRequest(l, r).Await(tk)), context.Canceled, "closed from the start")
		assert.Zero(t, openSockets(l))
	})
}

func TestALiteralTransportSaysWhyItCannotWork(t *testing.T) {
	literal, body := &uvhttp.Transport{StallTimeout: time.Second}, watchBody(strings.NewReader("x"))
	assert.ErrorContains(t, testkit.ErrorOf(literal.RoundTrip(newRequest(t, "PUT", "http://127.0.0.1:1", body))), "NewTransport")
	assert.EqualValues(t, 1, body.closes.Load())
	assert.NotPanics(t, literal.CloseIdleConnections)
}

package uvhttp_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptrace"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvtest"
)

func TestASlowBodyIsSentAsItComes(t *testing.T) {
	for _, method := range []string{"PUT", "GET"} {
		for _, length := range []int64{-1, 6} {
			arrived := make(chan string, 3)
			s := startFake(t, nil, func(c fakeConn) {
				r := c.head()
				arrived <- "head"
				for range 2 {
					arrived <- string(testkit.Must(io.ReadAll(io.LimitReader(r.Body, 3))))
				}
				say(c, okReply)
				c.untilClosed()
			})
			testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
				body, feed := io.Pipe()
				defer feed.Close()
				r := newRequest(t, method, s.url, body)
				r.ContentLength = length
				fetched := uvhttp.FetchRequest(l, r)
				assert.Equal(t, "head", receiveIn(t, tk, arrived))
				for _, word := range []string{"one", "two"} {
					go say(feed, word)
					assert.Equal(t, word, receiveIn(t, tk, arrived))
				}
				assert.Equal(t, "ok", bodyOf(testkit.Must(fetched.Await(tk))))
			})
		}
	}
}

// turnLoop returns once l has run a callback, so it never does if it blocks l.
func turnLoop(l *uv.Loop) {
	turned := make(chan struct{})
	_ = l.Post(func() { close(turned) })
	<-turned
}

type blockingCloser struct {
	io.Reader
	loop   *uv.Loop
	closed *atomic.Bool
}

func (c blockingCloser) Close() error {
	turnLoop(c.loop)
	c.closed.Store(true)
	return nil
}

func TestNoCallOfARequestsBodyBlocksTheLoop(t *testing.T) {
	against(t, echo, func(tk *uv.Task, client *http.Client, url string) {
		open := func() io.Reader { // an io.WriterTo, so NewRequest wraps it as it would bytes
			return io.MultiReader(strings.NewReader("text"), readFunc(func([]byte) (int, error) {
				turnLoop(tk.Loop())
				return 0, io.EOF
			}))
		}
		r := newRequest(t, "POST", url, open())
		r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(open()), nil }
		assert.Equal(t, "text", bodyOf(testkit.Must(client.Do(r))))

		for _, to := range []string{url, "http:///no/host"} {
			var closed atomic.Bool
			if response, err := client.Post(to, "", blockingCloser{open(), tk.Loop(), &closed}); err == nil {
				assert.Equal(t, "text", bodyOf(response))
			}
			assert.True(t, closed.Load(), to)
		}
	})
}

func TestAPanicInARequestsBodyFailsOnlyThatRequest(t *testing.T) {
	s := startFake(t, nil, answerOK)
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		_, err := uvhttp.Client(l).Post(s.url, "", readFunc(func([]byte) (int, error) { panic("bad reader") }))
		assert.ErrorAs(t, err, new(*uv.PanicError))
		assert.Equal(t, "ok", bodyOf(testkit.Must(uvhttp.Client(l).Get(s.url))))
	})
}

func TestExpectContinue(t *testing.T) {
	const refusal = "HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n"
	for name, c := range map[string]struct {
		first, last string
		timeout     time.Duration
		sent        bool
	}{
		"asked for":              {"HTTP/1.1 100 Continue\r\n\r\n", okReply, time.Hour, true},
		"never asked for":        {"", okReply, time.Millisecond, true},
		"not waited for":         {"", okReply, 0, true},
		"refused, with a close":  {refusal + "Connection: close\r\n\r\n", "", time.Hour, false},
		"refused, with no close": {"HTTP/1.1 403 Forbidden\r\nContent-Length: 2\r\n\r\n", "ok", time.Hour, true},
	} {
		t.Run(name, func(t *testing.T) {
			var reads atomic.Int32
			got := make(chan string, 1)
			s := startFake(t, nil, func(conn fakeConn) {
				r := conn.head()
				if c.timeout == time.Hour {
					assert.Zero(t, reads.Load(), "reads before the answer")
				}
				say(conn, c.first)
				body, _ := io.ReadAll(r.Body)
				got <- string(body)
				say(conn, c.last)
			})
			testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
				transport := uvhttp.NewTransport(l)
				transport.ExpectContinueTimeout = c.timeout
				body := watchBody(readFunc(func(p []byte) (int, error) {
					reads.Add(1)
					return copy(p, "body"), io.EOF
				}))
				r := newRequest(t, "PUT", s.url, body)
				r.Header.Set("Expect", "100-continue")
				bodyOf(testkit.Must(transport.RoundTrip(r)))
				assert.Equal(t, c.sent, receiveIn(t, tk, got) == "body")
				assert.Equal(t, c.sent, reads.Load() > 0)
				receiveIn(t, tk, body.closed)
			})
		})
	}
}

func TestAnEarlyReplyIsNotLostToTheWritesError(t *testing.T) {
	testkit.SkipOnWindows(t, "a reset discards what has arrived")
	id := testkit.NewIdentity(t)
	for name, config := range map[string]*tls.Config{"plain": nil, "TLS": id.Server} {
		t.Run(name, func(t *testing.T) {
			refuse, gone := make(chan struct{}), make(chan struct{})
			s := startFake(t, config, func(c fakeConn) {
				c.head()
				say(c, "HTTP/1.1 100 Continue\r\n\r\n")
				<-refuse
				say(c, "HTTP/1.1 413 Too Large\r\nContent-Length: 2\r\n\r\nno")
				raw := c.Conn
				if secure, ok := raw.(*tls.Conn); ok {
					raw = secure.NetConn()
				}
				_ = raw.(interface{ SetLinger(int) error }).SetLinger(0)
				_ = raw.Close()
				close(gone)
			})
			testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
				client := uvhttp.Client(l)
				transportOf(client).Dialer.TLS = id.Client
				// The reply and the reset come after the head is sent, and the loop does not poll
				// before it writes the body.
				trace := &httptrace.ClientTrace{Got100Continue: func() {
					close(refuse)
					<-gone
				}}
				r := newRequest(t, "PUT", s.url, bytes.NewReader(make([]byte, 8<<20)))
				r.Header.Set("Expect", "100-continue")
				transportOf(client).ExpectContinueTimeout = time.Hour
				response, err := client.Do(r.WithContext(httptrace.WithClientTrace(r.Context(), trace)))
				require.NoError(t, err)
				assert.Equal(t, "no", bodyOf(response))
			})
		})
	}
}

func TestALargeUploadThatIsRefusedAtOnceGetsItsReply(t *testing.T) {
	testkit.SkipOnWindows(t, "a reset discards what has arrived")
	id, payload := testkit.NewIdentity(t), make([]byte, 16<<20)
	for _, config := range []*tls.Config{nil, id.Server} {
		s := startFake(t, config, func(c fakeConn) {
			c.head()
			say(c, "HTTP/1.1 413 Too Large\r\nContent-Length: 2\r\n\r\nno")
		})
		testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
			transportOf(uvhttp.Client(l)).Dialer.TLS = id.Client
			for range 20 {
				assert.Equal(t, "no", bodyOf(testkit.Must(uvhttp.Client(l).Post(s.url, "", bytes.NewReader(payload)))))
			}
		})
	}
}

func TestUploadsFromAReaderShareAConnection(t *testing.T) {
	s := startFake(t, nil, answerOK)
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		for i := range 30 {
			r := newRequest(t, "PUT", s.url, unsized(text(70_000)))
			r.ContentLength = []int64{70_000, -1}[i%2]
			assert.Equal(t, "ok", bodyOf(testkit.Must(uvhttp.Client(l).Do(r))))
		}
		// The server has all of this one, though its reader never says that it has ended.
		unfinished, feed := io.Pipe()
		go say(feed, "body")
		r := newRequest(t, "PUT", s.url, unfinished)
		r.ContentLength = 4
		assert.Equal(t, "ok", bodyOf(testkit.Must(uvhttp.Client(l).Do(r))))
		assert.Equal(t, "ok", bodyOf(testkit.Must(uvhttp.Fetch(l, s.url).Await(tk))))
	})
	assert.EqualValues(t, 1, s.accepted.Load())
}

func TestAConnectionWithAnUnfinishedUploadIsNotReused(t *testing.T) {
	s := startFake(t, nil, func(c fakeConn) {
		c.head()
		say(c, okReply)
		c.untilClosed()
	})
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		never, feed := io.Pipe()
		assert.Equal(t, "ok", bodyOf(testkit.Must(uvhttp.Client(l).Post(s.url, "", never))))
		assert.Equal(t, "ok", bodyOf(testkit.Must(uvhttp.Fetch(l, s.url).Await(tk))))
		_, err := uv.Go(l, func(context.Context) (int64, error) { return io.Copy(feed, strings.NewReader(text(1<<20))) }).Await(tk)
		assert.ErrorIs(t, err, io.ErrClosedPipe)
	})
}

func TestABodyThatPausesIsNotTheServersStall(t *testing.T) {
	s := startFake(t, nil, func(c fakeConn) {
		if c.skipRequest() {
			say(c, okReply)
		}
		c.untilClosed()
	})
	uvtest.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		slow, feed := io.Pipe()
		l.SetTimeout(time.Hour, func() { _ = feed.Close() })
		assert.Equal(t, "ok", bodyOf(testkit.Must(uvhttp.Client(l).Post(s.url, "", slow))))
		assert.Equal(t, time.Hour, uvtest.Elapsed(l))
		assert.ErrorIs(t, testkit.ErrorOf(uvhttp.Client(l).Post(s.url, "", unsized("unanswered"))), os.ErrDeadlineExceeded)
	}, uvtest.VirtualTime())
}

func TestAServerThatStillReadsTheEndOfAnUploadHasNotStalled(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it counts on Linux's buffers, and on its report of what they hold")
	}
	asked := make(chan fakeConn, 1)
	s := startFake(t, nil, func(c fakeConn) {
		asked <- c
		<-t.Context().Done()
	})
	uvtest.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		const size = 1 << 20 // which the system takes at once
		fetched := uvhttp.FetchRequest(l, newRequest(t, "PUT", s.url, bytes.NewReader(make([]byte, size))))
		c := receiveIn(t, tk, asked)
		for _, part := range []int64{size / 2, size / 2} {
			testkit.Must(l.Sleep(4 * time.Minute).Await(tk))
			testkit.Must(uv.Go(l, func(context.Context) (int64, error) { return io.CopyN(io.Discard, c.in, part) }).Await(tk))
		}
		say(c, okReply)
		assert.Equal(t, "ok", bodyOf(testkit.Must(fetched.Await(tk))))
	}, uvtest.VirtualTime())
}

func TestConnectCarriesBytesBothWays(t *testing.T) {
	s := startFake(t, nil, func(c fakeConn) {
		assert.Empty(t, c.head().TransferEncoding)
		say(c, "HTTP/1.1 200 OK\r\n\r\n")
		_, _ = io.Copy(c, c.in)
	})
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		body, feed := io.Pipe()
		response := testkit.Must(uvhttp.Client(l).Do(newRequest(t, "CONNECT", s.url, body)))
		defer response.Body.Close()
		go say(feed, "ping")
		assert.Equal(t, "ping", string(testkit.Must(io.ReadAll(io.LimitReader(response.Body, 4)))))
	})
}

func TestALoopThatStopsClosesTheBodyOfARequest(t *testing.T) {
	begun := make(chan struct{})
	s := startFake(t, nil, func(c fakeConn) {
		c.head()
		close(begun)
		c.untilClosed()
	})
	l := testkit.StartLoop(t)
	go func() {
		<-begun
		l.Stop()
	}()
	never, feed := io.Pipe()
	assert.ErrorIs(t, testkit.ErrorOf(uvhttp.NewTransport(l).RoundTrip(newRequest(t, "PUT", s.url, never))), uv.ErrStopped)
	assert.ErrorIs(t, testkit.ErrorOf(io.Copy(feed, strings.NewReader(text(1<<20)))), io.ErrClosedPipe)

	late := watchBody(strings.NewReader("late"))
	assert.ErrorIs(t, testkit.ErrorOf(uvhttp.NewTransport(l).RoundTrip(newRequest(t, "PUT", s.url, late))), uv.ErrStopped)
	assert.EqualValues(t, 1, late.closes.Load())
}

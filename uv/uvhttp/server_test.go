package uvhttp_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// untilDone suspends a handler until its request's context ends, and returns the cause.
func untilDone(tk *uv.Task, r *http.Request) error {
	return testkit.ErrorOf(testkit.Never(tk.Loop()).AwaitContext(r.Context(), tk))
}

func TestPipelinedRepliesKeepTheirOrderAndDoNotWaitForALaterHandler(t *testing.T) {
	var gate uv.Resolver[int]
	opened := make(chan struct{})
	s := serve(t, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
		testkit.Must(tk.Loop().Sleep(time.Millisecond).Await(tk))
		if r.URL.Path == "/slow" {
			var p *uv.Promise[int]
			p, gate = uv.WithResolvers[int](tk.Loop())
			close(opened)
			testkit.Must(p.Await(tk))
		}
		say(w, r.URL.Path)
	})
	c := connect(t, s.Addr(), get("/first")+get("/slow")+get("/last"))
	_, body := c.response()
	assert.Equal(t, "/first", body)
	<-opened
	gate.Resolve(0)
	for _, want := range []string{"/slow", "/last"} {
		_, body := c.response()
		assert.Equal(t, want, body)
	}
}

func TestContinueIsSentWhenTheBodyIsFirstRead(t *testing.T) {
	c := connect(t, serve(t, uvhttp.OnLoop(http.HandlerFunc(echo))).Addr(), post("/", continuing, ""))
	response, _ := c.response()
	require.Equal(t, http.StatusContinue, response.StatusCode)
	c.send("abc")
	_, body := c.response()
	assert.Equal(t, "abc", body)
}

func TestTheDateKeepsUp(t *testing.T) {
	s := serve(t, hello)
	// Replies that close their connection skip the batch that shares a reading of the clock.
	date := func() time.Time {
		response, _ := connect(t, s.Addr(), "GET / HTTP/1.0\r\n\r\n").response()
		return testkit.Must(http.ParseTime(response.Header.Get("Date")))
	}
	next := date().Add(time.Second)
	time.Sleep(time.Until(next))
	assert.WithinRange(t, date(), next, time.Now())
}

func TestTheContextEndsWhenTheClientLeaves(t *testing.T) {
	started, ended := make(chan struct{}), make(chan error)
	s := serve(t, func(tk *uv.Task, _ http.ResponseWriter, r *http.Request) {
		started <- struct{}{}
		child, cancel := context.WithCancel(r.Context())
		defer cancel()
		_ = untilDone(tk, r.WithContext(child))
		ended <- r.Context().Err()
	})
	for _, linger := range []int{-1, 0} { // an end, and a reset
		c := connect(t, s.Addr(), get("/"))
		<-started
		require.NoError(t, errors.Join(c.SetLinger(linger), c.Close()))
		assert.ErrorIs(t, <-ended, context.Canceled)
	}
}

func TestAFailedHandlerCostsOneConnection(t *testing.T) {
	handler := func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/panic":
			panic("on purpose")
		case "/abort":
			panic(http.ErrAbortHandler)
		case "/goexit":
			runtime.Goexit()
		}
		say(w, "fine")
	}
	for name, wrap := range map[string]func(http.Handler) uvhttp.Handler{"on": uvhttp.OnLoop, "off": uvhttp.OffLoop} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, wrap(http.HandlerFunc(handler)))
			bystander := connect(t, s.Addr(), "")
			assert.Empty(t, connect(t, s.Addr(), get("/abort")).rest())
			assert.Empty(t, s.log.String())
			assert.Empty(t, connect(t, s.Addr(), get("/panic")).rest())
			assert.Regexp(t, `on purpose.*server_test.go`, s.log.String())
			assert.Empty(t, connect(t, s.Addr(), get("/goexit")).rest())
			bystander.send(get("/"))
			_, body := bystander.response()
			assert.Equal(t, "fine", body)
		})
	}
}

func TestAWriterAndABodyKeptTooLongCannotTouchTheNextRequest(t *testing.T) {
	type kept struct {
		w    http.ResponseWriter
		body io.Reader
		ctx  context.Context
	}
	stale := make(chan kept, 2)
	s := serve(t, func(_ *uv.Task, w http.ResponseWriter, r *http.Request) {
		stale <- kept{w, r.Body, r.Context()}
		say(w, "own")
	})
	c := connect(t, s.Addr(), sized("/", 3))
	c.response()
	old := <-stale
	assert.ErrorIs(t, context.Cause(old.ctx), context.Canceled)
	<-old.ctx.Done()
	old.w.WriteHeader(http.StatusContinue)
	assert.ErrorIs(t, testkit.ErrorOf(old.w.Write([]byte("stray"))), uvhttp.ErrReplyOver)
	assert.ErrorIs(t, http.NewResponseController(old.w).Flush(), uvhttp.ErrReplyOver)
	assert.ErrorIs(t, http.NewResponseController(old.w).SetReadDeadline(time.Now()), uvhttp.ErrReplyOver)
	assert.ErrorIs(t, testkit.ErrorOf(old.body.Read(make([]byte, 1))), http.ErrBodyReadAfterClose)
	c.send(get("/"))
	_, body := c.response()
	assert.Equal(t, "own", body)
}

func TestTwoTasksCanShareABodyAndAWriter(t *testing.T) {
	const size = 4 << 20
	s := serve(t, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
		half := func(*uv.Task) { testkit.Must(io.Copy(w, r.Body)) }
		testkit.Must(uv.All(tk.Loop(), testkit.Task(tk.Loop(), half), testkit.Task(tk.Loop(), half)).Await(tk))
	})
	same := strings.Repeat("x", size)
	assert.True(t, same == bodyOf(testkit.Must(goClient(t).Post(s.url("/"), "", strings.NewReader(same)))))
}

func TestATimerCanWriteEvents(t *testing.T) {
	s := serve(t, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
		sent := 0
		defer tk.Loop().SetInterval(time.Millisecond, func() {
			sent++
			_, _ = fmt.Fprint(w, sent%10)
			w.(http.Flusher).Flush()
		}).Stop()
		_ = untilDone(tk, r)
	})
	response := testkit.Must(goClient(t).Get(s.url("/")))
	defer response.Body.Close()
	assert.Equal(t, "12345", string(testkit.Must(io.ReadAll(io.LimitReader(response.Body, 5)))))
}

func TestHijack(t *testing.T) {
	hijack := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusSwitchingProtocols)
		conn, buffered, err := http.NewResponseController(w).Hijack()
		require.NoError(t, err)
		defer conn.Close()
		assert.ErrorIs(t, testkit.ErrorOf(w.Write([]byte("x"))), http.ErrHijacked)
		early := testkit.Must(buffered.Peek(buffered.Reader.Buffered()))
		testkit.Must(conn.Write(early))
		testkit.Must(io.Copy(conn, conn))
	})
	for name, h := range map[string]uvhttp.Handler{"on": uvhttp.OnLoop(hijack), "off": uvhttp.OffLoop(hijack)} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, h, uvhttp.WithHeaderTimeout(time.Minute))
			c := connect(t, s.Addr(), get("/")+text(10_000))
			response, _ := c.response()
			assert.Equal(t, http.StatusSwitchingProtocols, response.StatusCode)
			testkit.On(s.loop, func(tk *uv.Task) struct{} { return testkit.Must(s.Shutdown(t.Context()).Await(tk)) })
			c.send("later")
			require.NoError(t, c.CloseWrite())
			assert.Equal(t, text(10_000)+"later", c.rest())
		})
	}
}

func TestAHijackedConnectionCanHalfCloseBehindAPipelinedReply(t *testing.T) {
	heard := make(chan string, 1)
	s := serve(t, func(_ *uv.Task, w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/hijack" {
			conn, _, _ := w.(http.Hijacker).Hijack()
			defer conn.Close()
			assert.NoError(t, conn.(interface{ CloseWrite() error }).CloseWrite())
			words, _ := io.ReadAll(conn)
			heard <- string(words)
		}
	})
	c := connect(t, s.Addr(), get("/")+get("/hijack"))
	assert.Contains(t, c.rest(), "200 OK")
	c.send("last words")
	require.NoError(t, c.CloseWrite())
	assert.Equal(t, "last words", <-heard)
}

func TestShutdownFinishesWhatHasBegun(t *testing.T) {
	started := make(chan uv.Resolver[int], 1)
	s := serve(t, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			p, gate := uv.WithResolvers[int](tk.Loop())
			started <- gate
			testkit.Must(p.Await(tk))
		}
		say(w, "done")
	})
	idle, busy := connect(t, s.Addr(), get("/")), connect(t, s.Addr(), get("/slow"))
	idle.response()
	gate := <-started
	refused := testkit.ByPlatform(syscall.ECONNREFUSED, 10061) // WSAECONNREFUSED
	drained := testkit.On(s.loop, func(*uv.Task) *uv.Promise[struct{}] { return s.Shutdown(t.Context()) })
	assert.ErrorIs(t, testkit.ErrorOf(new(net.Dialer).DialContext(t.Context(), "tcp", s.Addr().String())), refused)
	assert.Empty(t, idle.rest())

	gate.Resolve(0)
	response, body := busy.response()
	assert.Equal(t, "done", body)
	assert.True(t, response.Close)
	assert.NoError(t, testkit.On(s.loop, func(tk *uv.Task) error { return testkit.ErrorOf(drained.Await(tk)) }))
}

func TestShutdownGivesUpWithItsContext(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		started, r := uv.WithResolvers[int](l)
		server := testkit.Must(uvhttp.Listen(l, anyPort, func(tk *uv.Task, _ http.ResponseWriter, request *http.Request) {
			r.Resolve(0)
			assert.Error(t, untilDone(tk, request))
		}))
		fetched := uv.AllSettled(l, uvhttp.Fetch(l, "http://"+server.Addr().String()))
		testkit.Must(started.Await(tk))
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		assert.ErrorIs(t, testkit.ErrorOf(server.Shutdown(ctx).Await(tk)), context.DeadlineExceeded)
		assert.ErrorIs(t, testkit.Must(fetched.Await(tk))[0].Err, io.ErrUnexpectedEOF)
	})
}

func TestStoppingTheLoopEndsRequestsOffIt(t *testing.T) {
	started, ended := make(chan struct{}), make(chan error)
	s := serve(t, uvhttp.OffLoop(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		close(started)
		<-r.Context().Done()
		ended <- testkit.ErrorOf(io.WriteString(w, text(1<<20)))
	})))
	connect(t, s.Addr(), get("/"))
	<-started
	s.loop.Stop()
	assert.Error(t, <-ended)
}

func TestAFinishedReplyGoesOutHoweverTheServerThenEnds(t *testing.T) {
	for _, stops := range []bool{false, true} {
		var s site
		ready := make(chan struct{})
		s = serve(t, func(tk *uv.Task, w http.ResponseWriter, _ *http.Request) {
			<-ready
			if stops {
				tk.Loop().NextTick(tk.Loop().Stop)
			} else {
				tk.Loop().NextTick(s.Close)
			}
			say(w, "bye")
		})
		close(ready)
		assert.Regexp(t, "bye$", connect(t, s.Addr(), get("/")).rest())
	}
}

func TestAUnixSocketAndAServerThatDoesNotListen(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		a, b := testkit.PipeName(t), testkit.PipeName(t)
		listening := testkit.Must(uvhttp.Listen(l, a, hello, uvhttp.WithNetwork("unix")))
		defer listening.Close()
		fed := testkit.Must(uvhttp.NewServer(l, hello))
		assert.Nil(t, fed.Addr())
		defer testkit.Must(uvnet.Listen(l, "unix", b, fed.Serve)).Close()
		for _, name := range []string{a, b} {
			conn := testkit.Must(uvnet.Dial(l, "unix", name).Await(tk)).Conn()
			say(conn, "GET / HTTP/1.0\r\n\r\n")
			assert.Regexp(t, "\r\n\r\nhello$", string(testkit.Must(io.ReadAll(conn))))
			assert.NoError(t, conn.Close())
		}
	})
}

func TestMisuse(t *testing.T) {
	s := serve(t, hello)
	assert.ErrorIs(t, testkit.ErrorOf(uvhttp.Listen(s.loop, anyPort, hello)), uv.ErrWrongGoroutine)
	assert.ErrorIs(t, testkit.PanicOf(s.Close), uv.ErrWrongGoroutine)
	foreign := new(http.Request).WithContext(context.WithValue(t.Context(), http.ServerContextKey, new(http.Server)))
	assert.ErrorContains(t, testkit.PanicOf(func() { uvhttp.Handler(hello).ServeHTTP(nil, foreign) }), "no loop")
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		var none context.Context
		assert.ErrorContains(t, testkit.ErrorOf(testkit.Must(uvhttp.NewServer(l, hello)).Shutdown(none).Await(tk)), "nil context")
		assert.ErrorIs(t, testkit.ErrorOf(uvhttp.Listen(l, anyPort, uvhttp.OnLoop(nil))), libuv.ErrNilCallback)
		assert.ErrorIs(t, testkit.ErrorOf(uvhttp.Listen(l, s.Addr().String(), hello)), libuv.EADDRINUSE)
		assert.ErrorContains(t, testkit.ErrorOf(uvhttp.Listen(l, anyPort, hello, uvhttp.WithIdleTimeout(0))), "above zero")
		assert.ErrorContains(t, testkit.ErrorOf(uvhttp.Listen(l, anyPort, hello, uvhttp.WithTLS(nil))), "no certificate")
	})
}

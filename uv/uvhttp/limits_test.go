package uvhttp_test

import (
	"context"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

const brief = 40 * time.Millisecond

func TestTheHeaderLimitIsExact(t *testing.T) {
	for _, limit := range []int{100, 10_000} {
		s := serve(t, hello, uvhttp.WithMaxHeaderBytes(limit))
		ofSize := func(size int) string { return get("/" + text(size-len(get("/")))) }
		c := connect(t, s.Addr(), ofSize(limit)+ofSize(limit)+ofSize(limit+1))
		for _, want := range []int{200, 200, 431} {
			response := testkit.Must(http.ReadResponse(c.reader, nil))
			assert.Equal(t, want, response.StatusCode)
			_ = response.Body.Close()
		}
	}
}

func TestSlowHeadersAreCutOffHoweverTheyTrickle(t *testing.T) {
	s := serve(t, hello, uvhttp.WithHeaderTimeout(5*brief))
	silent, trickling := connect(t, s.Addr(), ""), connect(t, s.Addr(), "GET / HTTP/1.1\r\n")
	answer := make(chan string, 1)
	go func() { answer <- trickling.rest() }()
	for len(answer) == 0 {
		trickling.send("A: b\r\n")
		time.Sleep(time.Millisecond)
	}
	assert.Contains(t, <-answer, "408 Request Timeout")
	assert.Empty(t, silent.rest())
}

func TestAStalledHandshakeIsCutOffByTheHeaderTimeoutAndByShutdown(t *testing.T) {
	secure := uvhttp.WithTLS(testkit.NewIdentity(t).Server)
	stall := func(s site) rawClient {
		c := connect(t, s.Addr(), "\x16\x03\x01") // the start of a hello
		require.NoError(t, c.SetDeadline(time.Now().Add(uvnet.DefaultHandshakeTimeout/2)))
		return c
	}
	_, err := stall(serve(t, hello, secure, uvhttp.WithHeaderTimeout(brief))).Read(make([]byte, 1))
	assert.NotErrorIs(t, err, os.ErrDeadlineExceeded)

	s := serve(t, hello, secure)
	stalled := stall(s)
	assert.Empty(t, connect(t, s.Addr(), "not TLS").rest()) // so the first has been accepted
	testkit.On(s.loop, func(*uv.Task) *uv.Promise[struct{}] { return s.Shutdown(context.Background()) })
	assert.Empty(t, stalled.rest())
}

func TestTheIdleTimeoutSparesASlowHandler(t *testing.T) {
	s := serve(t, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			testkit.Must(tk.Loop().Sleep(3 * brief).Await(tk))
		}
		say(w, "hello")
	}, uvhttp.WithIdleTimeout(brief), uvhttp.WithStallTimeout(brief))
	assert.Equal(t, 2, strings.Count(connect(t, s.Addr(), get("/")+get("/slow")).rest(), "hello"))
}

func TestAStalledBodyFailsItsRead(t *testing.T) {
	for name, c := range map[string]struct{ stall, deadline time.Duration }{"limit": {brief, 0}, "deadline": {time.Hour, brief}} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, func(_ *uv.Task, w http.ResponseWriter, r *http.Request) {
				if c.deadline > 0 {
					require.NoError(t, http.NewResponseController(w).SetReadDeadline(time.Now().Add(c.deadline)))
				}
				assert.ErrorIs(t, testkit.ErrorOf(io.ReadAll(r.Body)), os.ErrDeadlineExceeded)
			}, uvhttp.WithStallTimeout(c.stall))
			assert.Contains(t, connect(t, s.Addr(), post("/", "Content-Length: 9\r\n", "abc")).rest(), "Connection: close")
		})
	}
}

// systemBuffers is more than a loopback connection holds in the kernel.
const systemBuffers = 64 << 20

func TestAClientThatDoesNotReadHoldsLittleAndIsCutOff(t *testing.T) {
	for _, size := range []int{100, 20_000, 200_000} {
		failed := make(chan error)
		flood := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			var err error
			for piece, total := text(size), 0; err == nil && total < systemBuffers; total += size {
				_, err = io.WriteString(w, piece)
			}
			failed <- err
		})
		for _, h := range []uvhttp.Handler{uvhttp.OnLoop(flood), uvhttp.OffLoop(flood)} {
			connect(t, serve(t, h, uvhttp.WithStallTimeout(brief)).Addr(), get("/"))
			assert.ErrorIs(t, <-failed, os.ErrDeadlineExceeded)
		}
	}
}

func TestAWriteDeadlineReplacesTheStallTimeout(t *testing.T) {
	failed := make(chan error)
	s := serve(t, func(_ *uv.Task, w http.ResponseWriter, _ *http.Request) {
		require.NoError(t, http.NewResponseController(w).SetWriteDeadline(time.Now().Add(brief)))
		failed <- testkit.ErrorOf(w.Write(make([]byte, systemBuffers)))
	})
	connect(t, s.Addr(), get("/"))
	assert.ErrorIs(t, <-failed, os.ErrDeadlineExceeded)
}

func TestPipeliningWithoutReadingStopsTheHandlers(t *testing.T) {
	var handled atomic.Int64
	piece := text(30_000)
	s := serve(t, func(tk *uv.Task, w http.ResponseWriter, _ *http.Request) {
		handled.Add(1)
		say(w, piece)
		testkit.Must(uv.Resolved(tk.Loop(), 0).Await(tk))
	}, uvhttp.WithStallTimeout(brief))
	c := connect(t, s.Addr(), "")
	var err error
	for requests := strings.Repeat(get("/"), 100); err == nil; {
		_, err = io.WriteString(c, requests)
	}
	assert.NotErrorIs(t, err, os.ErrDeadlineExceeded)
	assert.Less(t, int(handled.Load())*len(piece), systemBuffers)
}

func TestATimerThatOutrunsItsClientLosesTheConnectionAndNotSomeEvents(t *testing.T) {
	failed := make(chan error, 1)
	s := serve(t, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
		var timer *uv.Timer
		timer = tk.Loop().SetInterval(time.Millisecond, func() {
			if _, err := w.Write(make([]byte, 2<<20)); err != nil {
				timer.Stop()
				failed <- err
			}
		})
		assert.Error(t, untilDone(tk, r))
	})
	c := connect(t, s.Addr(), get("/"))
	assert.ErrorIs(t, <-failed, uvio.ErrQueueFull)
	response := testkit.Must(http.ReadResponse(c.reader, nil))
	assert.ErrorIs(t, testkit.ErrorOf(io.Copy(io.Discard, response.Body)), io.ErrUnexpectedEOF)
}

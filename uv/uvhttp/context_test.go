package uvhttp_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

func TestTheContextEndsThoughTheClientsBytesAreUnread(t *testing.T) {
	started, ended := make(chan struct{}), make(chan int)
	s := serve(t, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
		gone := w.(interface{ CloseNotify() <-chan bool }).CloseNotify()
		started <- struct{}{}
		assert.ErrorIs(t, tk.Wait(r.Context()), context.Canceled)
		<-gone
		ended <- len(testkit.Must(io.ReadAll(r.Body)))
	})
	sizes := []int{2, 20_000}
	if runtime.GOOS == "linux" {
		sizes = append(sizes, 180_000) // more than the socket reads ahead
	}
	for _, size := range sizes {
		c := connect(t, s.Addr(), post("/", fmt.Sprintf("Content-Length: %d\r\n", size), ""))
		<-started
		c.send(text(size))
		require.NoError(t, c.CloseWrite())
		assert.Equal(t, size, <-ended)
	}
}

func TestAfterAHijackTheContextLastsUntilTheHandlerReturns(t *testing.T) {
	after := make(chan context.Context)
	s := serve(t, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
		conn, _, err := w.(http.Hijacker).Hijack()
		require.NoError(t, err)
		testkit.Must(io.ReadAll(conn))
		assert.NoError(t, conn.Close())
		testkit.Must(tk.Loop().Sleep(brief).Await(tk))
		assert.NoError(t, r.Context().Err())
		after <- r.Context()
	})
	require.NoError(t, connect(t, s.Addr(), get("/")).CloseWrite())
	<-(<-after).Done()
}

func TestThoseWhoWaitForARequestWakeInOrderBeforeAnyImmediate(t *testing.T) {
	order := make(chan string, 4)
	s := serve(t, func(tk *uv.Task, _ http.ResponseWriter, r *http.Request) {
		l := tk.Loop()
		l.SetImmediate(func() { order <- "immediate" })
		for _, name := range []string{"a", "b", "c"} {
			testkit.Task(l, func(tk *uv.Task) {
				_ = tk.Wait(context.WithValue(r.Context(), t, name))
				order <- name
			})
		}
	})
	connect(t, s.Addr(), get("/"))
	assert.Equal(t, []string{"a", "b", "c", "immediate"}, []string{<-order, <-order, <-order, <-order})
}

func TestALocalNeverPassesToTheNextRequest(t *testing.T) {
	var user uv.Local[string]
	id, l := testkit.NewIdentity(t), testkit.StartLoop(t)
	id.Client.ServerName = "localhost"
	server := testkit.On(l, func(*uv.Task) (server *uvhttp.Server) {
		user.Run(l, "server", func() {
			server = testkit.Must(uvhttp.Listen(l, anyPort, func(tk *uv.Task, _ http.ResponseWriter, r *http.Request) {
				name, _ := user.Get(l)
				assert.Equal(t, "server", name)
				user.Run(l, "request", func() {
					testkit.Must(l.Sleep(0).Await(tk))
					testkit.Must(io.Copy(io.Discard, r.Body))
				})
			}, uvhttp.WithTLS(id.Server)))
		})
		return server
	})
	const requests = 30
	c := tls.Client(connect(t, server.Addr(), "").TCPConn, id.Client)
	for i := range requests {
		say(c, sized("/", 10_000*i))
	}
	say(c, "GET / HTTP/1.0\r\n\r\n")
	assert.Regexp(t, fmt.Sprintf("(?s)(200 OK.*){%d}", requests+1), string(testkit.Must(io.ReadAll(c))))
}

func TestAHandlerWorksWithARecorder(t *testing.T) {
	var ranOn *uv.Loop
	mux := http.NewServeMux()
	mux.Handle("/{word}", uvhttp.Handler(func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
		ranOn = uvhttp.LoopOf(r)
		testkit.Must(tk.Loop().Sleep(0).Await(tk))
		say(w, r.PathValue("word"))
	}))
	record := func(h http.Handler) string {
		w := httptest.NewRecorder()
		h.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/hello", nil))
		return w.Body.String()
	}
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		for _, h := range []http.Handler{mux, uvhttp.OnLoop(mux), uvhttp.OffLoop(mux)} {
			ranOn = nil
			assert.Equal(t, "hello", record(h))
			assert.Same(t, l, ranOn)
		}
	})
	assert.Equal(t, "hello", record(mux))
	assert.True(t, ranOn.Stopped())
	assert.ErrorContains(t, testkit.PanicOf(func() {
		record(uvhttp.Handler(func(*uv.Task, http.ResponseWriter, *http.Request) { panic("on purpose") }))
	}), "on purpose")
}

package uvtest_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvtest"
)

func TestTheClockWaitsForARealServerUntilThatStalls(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/stalled" {
			<-r.Context().Done()
		}
		for range 3 {
			time.Sleep(time.Millisecond)
			_, _ = w.Write([]byte("x"))
			w.(http.Flusher).Flush()
		}
	}))
	defer server.Close()
	uvtest.RunTask(t, func(l *uv.Loop, task *uv.Task) {
		transport := uvhttp.Client(l).Transport.(*uvhttp.Transport)
		transport.Dialer.TLS = server.Client().Transport.(*http.Transport).TLSClientConfig
		response := testkit.Must(uvhttp.Fetch(l, server.URL).Await(task))
		assert.Equal(t, "xxx", string(testkit.Must(uvhttp.ReadBody(l, response, 10).Await(task))))
		assert.Zero(t, uvtest.Elapsed(l))

		assert.ErrorIs(t, testkit.ErrorOf(uvhttp.Fetch(l, server.URL+"/stalled").Await(task)), os.ErrDeadlineExceeded)
		assert.Equal(t, transport.StallTimeout, uvtest.Elapsed(l))
	}, uvtest.VirtualTime())
}

// If the clock waited out its patience for each request, this would pass RunTask's time limit.
func TestTheClockDoesNotWaitForAServerOnItsOwnLoop(t *testing.T) {
	uvtest.RunTask(t, func(l *uv.Loop, task *uv.Task) {
		server := testkit.Must(uvhttp.Listen(l, "127.0.0.1:0", func(task *uv.Task, _ http.ResponseWriter, _ *http.Request) {
			testkit.Must(l.Sleep(time.Minute).Await(task))
		}))
		defer server.Close()
		for range 60 {
			assert.NoError(t, testkit.Must(uvhttp.Fetch(l, "http://"+server.Addr().String()).Await(task)).Body.Close())
		}
		assert.Equal(t, time.Hour, uvtest.Elapsed(l))
	}, uvtest.VirtualTime(), uvtest.Timeout(50*uvtest.Patience)) // less than a wait for each request
}

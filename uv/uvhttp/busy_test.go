package uvhttp_test

import (
	"bufio"
	"io"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

func TestWhatAClientSentWhileTheLoopWasBusyIsNoTimeout(t *testing.T) {
	const limit = 5 * brief
	long := "Long: " + text(20_000) + "\r\n"
	for name, c := range map[string]struct{ before, during string }{
		"a new connection": {"", get("/")},
		"an idle one":      {get("/"), get("/")},
		"a head":           {"GET / HTTP/1.1\r\n", long + "Host: test\r\n\r\n"},
		"a body":           {post("/", "Content-Length: 2\r\n", "a"), "b"},
	} {
		t.Run(name, func(t *testing.T) {
			// The client is on the loop too, so no timer can get in between its steps.
			testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
				server := testkit.Must(uvhttp.NewServer(l, func(_ *uv.Task, _ http.ResponseWriter, r *http.Request) {
					assert.NoError(t, testkit.ErrorOf(io.ReadAll(r.Body)))
				}, uvhttp.WithHeaderTimeout(limit), uvhttp.WithIdleTimeout(limit), uvhttp.WithStallTimeout(limit)))
				defer server.Close()
				accepted, client := source(tk)
				defer client.Close()
				testkit.Must(client.Send([]byte(c.before)))
				require.NoError(t, look.AwaitPoll(tk))
				server.Serve(accepted)
				l.SetImmediate(func() {
					testkit.Must(client.Send([]byte(c.during)))
					time.Sleep(limit + brief)
				})
				replies := bufio.NewReader(client.Reader())
				for range strings.Count(c.before+c.during, "HTTP/1.1") {
					response := testkit.Must(http.ReadResponse(replies, nil))
					assert.Empty(t, bodyOf(response))
					assert.Equal(t, http.StatusOK, response.StatusCode)
				}
			})
		})
	}
}

func TestPipelinedRequestsLetTheLoopTurn(t *testing.T) {
	inRow, most := 0, make(chan int, 1)
	most <- 0
	s := serve(t, func(tk *uv.Task, _ http.ResponseWriter, _ *http.Request) {
		tk.Loop().SetImmediate(func() { inRow = 0 })
		inRow++
		most <- max(<-most, inRow)
		time.Sleep(time.Millisecond)
	})
	c := connect(t, s.Addr(), strings.Repeat(get("/"), 100))
	for range 100 {
		c.response()
	}
	assert.Less(t, testkit.On(s.loop, func(*uv.Task) int { return <-most }), 25)
}

func TestTheLongestTimeoutsAreTakenAtTheirWord(t *testing.T) {
	const forever = math.MaxInt64
	s := serve(t, uvhttp.OnLoop(http.HandlerFunc(echo)),
		uvhttp.WithHeaderTimeout(forever), uvhttp.WithIdleTimeout(forever), uvhttp.WithStallTimeout(forever))
	c := connect(t, s.Addr(), "")
	for range 2 {
		for _, piece := range []string{"POST / HTTP/1.1\r\n", "Host: test\r\nContent-Length: 1\r\n\r\n", "a"} {
			time.Sleep(brief / 4)
			c.send(piece)
		}
		_, body := c.response()
		assert.Equal(t, "a", body)
	}
}

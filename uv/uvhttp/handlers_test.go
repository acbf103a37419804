package uvhttp_test

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

func TestAHandlerInAServeMuxCanAwait(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("GET /items/{id}", uvhttp.Handler(func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
		testkit.Must(tk.Loop().Sleep(time.Millisecond).Await(tk))
		say(w, r.PathValue("id"))
	}))
	mux.Handle("/blocking", uvhttp.OffLoop(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(time.Millisecond)
		say(w, "slept")
	})))
	for _, h := range []uvhttp.Handler{uvhttp.OnLoop(mux), uvhttp.OffLoop(mux)} {
		s, client := serve(t, h), goClient(t)
		assert.Equal(t, "7", bodyOf(testkit.Must(client.Get(s.url("/items/7")))))
		assert.Equal(t, "slept", bodyOf(testkit.Must(client.Get(s.url("/blocking")))))
		assert.Equal(t, "404 page not found\n", bodyOf(testkit.Must(client.Get(s.url("/other")))))
	}
}

func TestFileServerWithRanges(t *testing.T) {
	dir, content := t.TempDir(), text(3<<20)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "file"), []byte(content), 0o600))
	s, client := serve(t, uvhttp.OffLoop(http.FileServer(http.Dir(dir)))), goClient(t)
	fetch := func(ranges string) string {
		request := testkit.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, s.url("/file"), nil))
		request.Header.Set("Range", ranges)
		return bodyOf(testkit.Must(client.Do(request)))
	}
	assert.True(t, content == fetch(""))
	assert.True(t, content[1000:2_000_001] == fetch("bytes=1000-2000000"))
	assert.Regexp(t, "(?s)\r\n"+content[:5]+"\r\n.*\r\n"+content[len(content)-3:]+"\r\n", fetch("bytes=0-4,-3"))
}

func proxyTo(t *testing.T, upstream http.HandlerFunc) site {
	testkit.NoLeaks(t)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: reference(t, upstream).String()})
	proxy.Transport, proxy.ErrorLog = goClient(t).Transport, log.New(io.Discard, "", 0)
	return serve(t, uvhttp.OffLoop(proxy))
}

func TestReverseProxy(t *testing.T) {
	s := proxyTo(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/broken":
			say(w, text(100_000))
			panic(http.ErrAbortHandler)
		case "/upgrade":
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			say(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: echo\r\n\r\n")
			say(conn, string(testkit.Must(io.ReadAll(io.LimitReader(conn, 4)))))
		default:
			echo(w, r)
		}
	})
	client := goClient(t)
	for _, size := range []int{10, 4 << 20} {
		assert.True(t, text(size) == bodyOf(testkit.Must(client.Post(s.url("/"), "", strings.NewReader(text(size))))))
	}

	broken := testkit.Must(client.Get(s.url("/broken")))
	defer broken.Body.Close()
	assert.ErrorIs(t, testkit.ErrorOf(io.ReadAll(broken.Body)), io.ErrUnexpectedEOF)

	c := connect(t, s.Addr(), "GET /upgrade HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: echo\r\n\r\n")
	c.response()
	c.send("ping")
	assert.Equal(t, "ping", c.rest())
}

func TestTimeoutHandlerWithBodies(t *testing.T) {
	quick := serve(t, uvhttp.OffLoop(http.TimeoutHandler(http.HandlerFunc(echo), time.Minute, "")))
	assert.True(t, text(1<<20) == bodyOf(testkit.Must(goClient(t).Post(quick.url("/"), "", strings.NewReader(text(1<<20))))))

	expired := make(chan struct{})
	slow := serve(t, uvhttp.OffLoop(http.TimeoutHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		context.AfterFunc(r.Context(), func() { expired <- struct{}{} })
		echo(w, r) // which is still reading when the time is up
		<-r.Context().Done()
	}), brief, "too slow")))
	c := connect(t, slow.Addr(), post("/", "Content-Length: 6\r\n", "abc"))
	<-expired
	c.send("def" + get("/"))
	<-expired
	for range 2 {
		response, body := c.response()
		assert.Equal(t, http.StatusServiceUnavailable, response.StatusCode)
		assert.Equal(t, "too slow", body)
	}
}

func TestBlockedRequestsOverlapOffTheLoop(t *testing.T) {
	const requests = 20
	var inside, clients sync.WaitGroup
	inside.Add(requests)
	s, client := serve(t, uvhttp.OffLoop(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		inside.Done()
		inside.Wait() // for all the others
		time.Sleep(50 * time.Millisecond)
		say(w, "together")
	}))), goClient(t)
	for range requests {
		clients.Go(func() { assert.Equal(t, "together", bodyOf(testkit.Must(client.Get(s.url("/"))))) })
	}
	clients.Wait()
}

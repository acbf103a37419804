package jsfetch_test

import (
	"compress/gzip"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvjs"
	"github.com/go-libuv/libuv/uv/uvjs/jsfetch"
)

var (
	//go:embed testdata/tour.js
	tour string
	//go:embed testdata/tour.out
	tourOutput string
)

// servers are two origins. A request that never ends reports when it begins, and when its client has gone.
type servers struct {
	env         []string
	began, left chan struct{}
}

func startServers(t *testing.T) *servers {
	testkit.NoLeaks(t)
	s := &servers{began: make(chan struct{}, 10), left: make(chan struct{}, 10)}
	for _, name := range []string{"SERVER", "OTHER"} {
		server := httptest.NewServer(s)
		t.Cleanup(server.Close)
		s.env = append(s.env, name+"="+server.URL)
	}
	return s
}

func (s *servers) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/json":
		w.Header()["X-Two"], w.Header()["Set-Cookie"] = []string{"1", "caf\xe9"}, []string{"a=1", "b=2"}
		fmt.Fprint(w, "\ufeff{\"text\": \"é\"}")
	case "/echo":
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s %q", r.Method, body)
		for _, name := range []string{"Content-Type", "X-Note", "Authorization", "Referer"} {
			fmt.Fprintf(w, " %q", r.Header.Get(name))
		}
	case "/host":
		fmt.Fprint(w, r.Host)
	case "/gzip":
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		defer packer.Close()
		fmt.Fprint(packer, strings.Repeat("z", 60))
	case "/redirect":
		http.Redirect(w, r, r.URL.Query().Get("to"), testkit.Must(strconv.Atoi(r.URL.Query().Get("status"))))
	case "/loop":
		http.Redirect(w, r, "/loop", http.StatusFound)
	case "/bare":
		w.Header()["Date"] = nil
		w.WriteHeader(http.StatusNoContent)
	case "/cut":
		w.Header().Set("Content-Length", "100")
		fmt.Fprint(w, "short")
	case "/slow":
		for i := range 5 {
			fmt.Fprint(w, i)
			w.(http.Flusher).Flush()
			time.Sleep(5 * time.Millisecond)
		}
	case "/endless":
		w.(http.Flusher).Flush()
		fallthrough
	case "/silent":
		s.began <- struct{}{}
		<-r.Context().Done()
		s.left <- struct{}{}
	default:
		http.NotFound(w, r)
	}
}

func (s *servers) printed(t *testing.T, config jsfetch.Config, source string) string {
	t.Helper()
	var output strings.Builder
	main := func(r *uvjs.Runtime) error { return testkit.ErrorOf(r.RunString(source)) }
	require.NoError(t, uvjs.Run(main, jsfetch.Grant(config), uvjs.WithEnv(s.env), uvjs.WithOutput(&output, &output)))
	return output.String()
}

// text returns the body at a path, or the cause of the failure.
func (s *servers) text(t *testing.T, config jsfetch.Config, arguments string) string {
	t.Helper()
	return strings.TrimSpace(s.printed(t, config, `const { SERVER, OTHER } = process.env;
		fetch(`+arguments+`).then((response) => response.text()).catch((error) => error.cause.message).then(console.log)`))
}

// clients are the two ways that a request can take.
func clients(t *testing.T) map[string]jsfetch.Config {
	transport := new(http.Transport)
	t.Cleanup(transport.CloseIdleConnections)
	return map[string]jsfetch.Config{"on the loop": {}, "by net/http": {Client: &http.Client{Transport: transport}}}
}

func TestFetchBehavesAsInNode(t *testing.T) {
	s := startServers(t)
	for name, config := range clients(t) {
		assert.Equal(t, tourOutput, s.printed(t, config, tour), name)
	}
}

func TestNodePrintsWhatIsRecorded(t *testing.T) {
	node := exec.CommandContext(t.Context(), testkit.Node(t), "testdata/tour.js")
	node.Env = append(os.Environ(), startServers(t).env...)
	assert.Equal(t, tourOutput, string(testkit.Must(node.Output())))
}

func TestSlowRepliesArriveWholeOnABusyLoop(t *testing.T) {
	s := startServers(t)
	for name, config := range clients(t) {
		assert.Equal(t, "01234,01234,01234 TimeoutError\n", s.printed(t, config, `
			const busy = setInterval(() => { for (const end = Date.now() + 20; Date.now() < end;); });
			const text = (path, signal) => fetch(process.env.SERVER + path, { signal }).then((response) => response.text());
			const stuck = text('/endless', AbortSignal.timeout(50)).catch((error) => error.name);
			Promise.all([text('/slow'), text('/slow'), text('/slow')])
				.then(async (texts) => console.log(String(texts), await stuck))
				.finally(() => clearInterval(busy))`), name)
	}
}

func TestAllowSeesEveryRequestAndItsSecretGoesNoFurther(t *testing.T) {
	s := startServers(t)
	var paths []string
	config := jsfetch.Config{Allow: func(r *http.Request) error {
		paths = append(paths, r.URL.Path)
		switch r.URL.Path {
		case "/json":
			return errors.New("not allowed")
		case "/redirect", "/host":
			r.Header.Set("X-Note", "secret")
		}
		return nil
	}}
	assert.Equal(t, "not allowed", s.text(t, config, `SERVER + '/json'`))
	assert.Equal(t, "not allowed", s.text(t, config, `SERVER + '/redirect?status=302&to=/json'`))
	assert.Equal(t, `GET "" "" "" "" ""`, s.text(t, config, `SERVER + '/redirect?status=302&to=/echo'`))
	assert.Equal(t, []string{"/json", "/redirect", "/json", "/redirect", "/echo"}, paths)
	assert.Contains(t, s.text(t, config, `SERVER + '/host', { headers: { host: 'localhost' } }`), "127.0.0.1:")
}

func TestTheClientsOwnRuleForRedirectsHolds(t *testing.T) {
	s := startServers(t)
	config := clients(t)["by net/http"]
	config.Client.CheckRedirect = func(*http.Request, []*http.Request) error { return errors.New("never") }
	assert.Equal(t, "never", s.text(t, config, `SERVER + '/redirect?status=302&to=/json'`))
}

func TestABodyPastTheLimitIsRefused(t *testing.T) {
	s := startServers(t)
	assert.Len(t, s.text(t, jsfetch.Config{MaxBodyBytes: 60}, `SERVER + '/gzip'`), 60)
	assert.Contains(t, s.text(t, jsfetch.Config{MaxBodyBytes: 59}, `SERVER + '/gzip'`), "larger than the limit of 59 bytes")
	assert.ErrorContains(t, uvjs.Run(func(*uvjs.Runtime) error { return nil }, jsfetch.Grant(jsfetch.Config{MaxBodyBytes: -1})), "negative")
}

// whileFetching awaits source in a runtime, calls then, and waits with the loop running until the server sees its client go.
func (s *servers) whileFetching(t *testing.T, config jsfetch.Config, source string, then func(*uvjs.Runtime)) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		r := testkit.Must(uvjs.New(l, jsfetch.Grant(config), uvjs.WithEnv(s.env)))
		defer r.Close()
		testkit.Must(r.Await(tk, testkit.Must(r.RunString(`const { SERVER } = process.env; `+source))))
		_, _, err := uv.Recv(t.Context(), tk, s.began)
		assert.NoError(t, err)
		then(r)
		_, _, err = uv.Recv(t.Context(), tk, s.left)
		assert.NoError(t, err)
	})
}

func TestClosingARuntimeCancelsItsRequests(t *testing.T) {
	s := startServers(t)
	for _, config := range clients(t) {
		for _, source := range []string{
			`void fetch(SERVER + '/silent')`,
			`fetch(SERVER + '/endless').then((response) => { globalThis.unread = response })`,
			`fetch(SERVER + '/endless').then((response) => { response.text() })`,
		} {
			s.whileFetching(t, config, source, (*uvjs.Runtime).Close)
		}
	}
}

func TestClosingARuntimeClosesItsIdleConnections(t *testing.T) {
	testkit.NoLeaks(t)
	closed := make(chan struct{})
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			close(closed)
		}
	}
	server.Start()
	defer server.Close()
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		r := testkit.Must(uvjs.New(l, jsfetch.Grant(jsfetch.Config{})))
		testkit.Must(r.Await(tk, testkit.Must(r.RunString(`fetch('`+server.URL+`').then((response) => response.text())`))))
		r.Close()
		ctx, cancel := context.WithTimeout(t.Context(), uvhttp.NewTransport(l).IdleTimeout-time.Second)
		defer cancel()
		_, _, err := uv.Recv(ctx, tk, closed)
		assert.NoError(t, err, "it was left to the idle timeout")
	})
}

func TestABodyThatIsGivenUpFreesItsConnection(t *testing.T) {
	s := startServers(t)
	const start = `var controller = new AbortController(), kept;
		fetch(SERVER + '/endless', { signal: controller.signal }).then((response) => { kept = response })`
	for _, config := range clients(t) {
		for _, giveUp := range []string{`controller.abort()`, `kept.body.cancel()`, `kept = null`} {
			s.whileFetching(t, config, start, func(r *uvjs.Runtime) {
				testkit.Must(r.RunString(giveUp))
				if giveUp == `kept = null` {
					r.Loop().SetInterval(time.Millisecond, runtime.GC).Unref()
				}
			})
		}
	}
}

func TestAFinishedRequestLeavesNoListenerOnItsSignal(t *testing.T) {
	assert.Equal(t, "0\n", startServers(t).printed(t, jsfetch.Config{}, `
		const { signal } = new AbortController();
		const read = (path, method) => fetch(process.env.SERVER + path, { method, signal }).then((response) => response.text());
		Promise.allSettled([read('/json'), read('/json', 'HEAD'), read('/cut'), read('/loop')])
			.then(() => console.log(require('events').getEventListeners(signal, 'abort').length))`))
}

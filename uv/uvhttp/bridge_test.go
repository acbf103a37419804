package uvhttp_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"net/textproto"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvio"
)

// A protocol is a way to run one of net/http's servers.
type protocol string

const http1, http2, h2c protocol = "HTTP1", "HTTP2", "h2c"

func eachProtocol(t *testing.T, test func(t *testing.T, p protocol)) {
	for _, p := range []protocol{http1, http2, h2c} {
		t.Run(string(p), func(t *testing.T) { test(t, p) })
	}
}

type goServer struct {
	*httptest.Server
	log *sharedText
}

func (p protocol) start(t *testing.T, h http.Handler) goServer {
	testkit.NoLeaks(t)
	s := goServer{httptest.NewUnstartedServer(h), new(sharedText)}
	s.Config.ErrorLog, s.EnableHTTP2 = log.New(s.log, "", 0), p == http2
	protocols := new(http.Protocols)
	protocols.SetUnencryptedHTTP2(true)
	switch p {
	case http1:
		s.Start()
	case http2:
		s.StartTLS()
	case h2c:
		s.Config.Protocols = protocols
		s.Start()
		s.Client().Transport.(*http.Transport).Protocols = protocols
	}
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

func (p protocol) bridge(t *testing.T, h uvhttp.Handler) (goServer, *uv.Loop) {
	l := testkit.StartLoop(t)
	return p.start(t, uvhttp.Bridge(l, h)), l
}

func (s goServer) get(path string) *http.Response { return testkit.Must(s.Client().Get(s.URL + path)) }

var plainHandlers = map[string]http.HandlerFunc{
	"nothing": func(http.ResponseWriter, *http.Request) {},
	"sniffed": func(w http.ResponseWriter, _ *http.Request) { say(w, "<html>"); say(w, "hello") },
	"large":   func(w http.ResponseWriter, _ *http.Request) { say(w, text(3<<20)) },
	"flushed": func(w http.ResponseWriter, _ *http.Request) { say(w, "a"); w.(http.Flusher).Flush(); say(w, "b") },
	"copied":  func(w http.ResponseWriter, _ *http.Request) { _, _ = io.Copy(w, unsized(text(1<<20))) },
	"request": func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		fmt.Fprint(w, r.Proto, r.TLS != nil, string(body), err, r.Trailer)
	},
	"late header": func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Early", "1")
		w.WriteHeader(http.StatusTeapot)
		w.Header().Set("Late", "1")
	},
	"only headers": func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("A", "1"); w.Header().Del("Outer") },
	"trailers": func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Trailer", "Declared")
		say(w, "body")
		w.Header().Set("Declared", "1")
		w.Header().Set(http.TrailerPrefix+"Undeclared", "2")
	},
	"hints": func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Link", "</a>")
		w.WriteHeader(http.StatusEarlyHints)
		w.Header().Set("Link", "</b>")
		w.WriteHeader(http.StatusEarlyHints)
		say(w, "body")
	},
	"no body allowed": func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNoContent)
		if _, err := w.Write([]byte("x")); !errors.Is(err, http.ErrBodyNotAllowed) {
			panic(err)
		}
	},
}

func TestABridgedHandlerAnswersAsItWouldDirectly(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		l := testkit.StartLoop(t)
		s := p.start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Outer", "middleware")
			w.Header()["Date"] = nil
			var h http.Handler = plainHandlers[r.URL.Path[1:]]
			if r.URL.RawQuery == "bridged" {
				h = uvhttp.Bridge(l, uvhttp.OnLoop(h))
			}
			h.ServeHTTP(w, r)
		}))
		report := func(method, path string) string {
			var hints traceLog
			trace := &httptrace.ClientTrace{Got1xxResponse: func(code int, header textproto.MIMEHeader) error {
				hints.add(code, header)
				return nil
			}}
			r := newRequest(t, method, s.URL+path, nil).WithContext(httptrace.WithClientTrace(t.Context(), trace))
			if strings.HasPrefix(path, "/request") {
				r.Body, r.Trailer = unsized("posted"), http.Header{"Sum": {"1"}}
			}
			response := testkit.Must(s.Client().Do(r))
			assert.Equal(t, p != http1, response.ProtoMajor == 2)
			body := bodyOf(response)
			return fmt.Sprint(response.Status, response.Header, response.Close, response.Trailer, hints.all(), body)
		}
		for name := range plainHandlers {
			for _, method := range []string{"POST", "HEAD"} {
				want, got := report(method, "/"+name), report(method, "/"+name+"?bridged")
				assert.True(t, want == got, "%s %s\nwant %.300s\ngot  %.300s", method, name, want, got)
			}
		}
		assert.Empty(t, s.log.String())
	})
}

func TestABridgeWorksWithARecorderAndOnItsOwnLoop(t *testing.T) {
	l := testkit.StartLoop(t)
	bridge := uvhttp.Bridge(l, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
		testkit.Must(tk.Loop().Sleep(time.Millisecond).Await(tk))
		assert.Same(t, l, uvhttp.LoopOf(r))
		echo(w, r)
	})
	record := func(*uv.Task) string {
		recorder := httptest.NewRecorder()
		bridge.ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), "POST", "/", strings.NewReader("<html>")))
		return recorder.Header().Get("Content-Type") + recorder.Body.String()
	}
	assert.Equal(t, "text/html; charset=utf-8<html>", record(nil))
	assert.Equal(t, "text/html; charset=utf-8<html>", testkit.On(l, record))
	assert.Panics(t, func() { uvhttp.Bridge(nil, hello) })
	assert.Panics(t, func() { uvhttp.Bridge(l, nil) })
}

func TestBodiesStreamBothWaysThroughBothBridges(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		s, l := p.bridge(t, func(_ *uv.Task, w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Trailer", "Sum")
			control := http.NewResponseController(w)
			for piece := make([]byte, 32<<10); control.Flush() == nil; {
				n, err := r.Body.Read(piece)
				_, _ = w.Write(piece[:n])
				if err != nil {
					break
				}
			}
			w.Header().Set("Sum", r.Trailer.Get("Sum"))
		})
		client := &http.Client{Transport: uvhttp.OffLoopTransport(l, s.Client().Transport)}
		testkit.On(l, func(*uv.Task) bool { // on the handler's loop, so neither may block it
			body, feed := io.Pipe()
			r := newRequest(t, "POST", s.URL, body)
			r.Trailer = http.Header{"Sum": {"42"}}
			response := testkit.Must(client.Do(r))
			for _, word := range []string{"one", text(4 << 20)} {
				go say(feed, word)
				assert.True(t, word == string(testkit.Must(io.ReadAll(io.LimitReader(response.Body, int64(len(word)))))))
			}
			assert.NoError(t, feed.Close())
			assert.Empty(t, bodyOf(response))
			assert.Equal(t, "42", response.Trailer.Get("Sum"))
			assert.ErrorIs(t, testkit.ErrorOf(response.Body.Read(make([]byte, 1))), http.ErrBodyReadAfterClose)
			client.CloseIdleConnections()
			return true
		})
	})
}

func TestABridgedHandlerMayLeaveTheBodyUnread(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		s, _ := p.bridge(t, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/reading" { // when the handler returns
				tk.Loop().Async(func(*uv.Task) error {
					assert.ErrorIs(t, testkit.ErrorOf(r.Body.Read(make([]byte, 1))), http.ErrBodyReadAfterClose)
					return nil
				})
				for range 2 {
					testkit.Must(tk.Loop().Sleep(time.Millisecond).Await(tk))
				}
			}
			w.(http.Flusher).Flush()
			testkit.Must(tk.Loop().Sleep(time.Millisecond).Await(tk))
			say(w, "early")
		})
		for range 3 {
			assert.Equal(t, "early", bodyOf(testkit.Must(s.Client().Post(s.URL, "", strings.NewReader("unread")))))
		}
		never, feed := io.Pipe()
		defer feed.Close()
		response := testkit.Must(s.Client().Post(s.URL+"/reading", "", never))
		assert.Equal(t, "early", string(testkit.Must(io.ReadAll(response.Body))))
		_ = feed.Close()
		_ = response.Body.Close()
		assert.Empty(t, s.log.String())
	})
}

func TestEventsAndPipesWorkUnderABridgeAndShutdownEndsTheEvents(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		told := make(chan struct{})
		s, _ := p.bridge(t, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/pipe" {
				from, feed := source(tk)
				testkit.Must(feed.Send([]byte(text(2 << 20))))
				feed.End()
				assert.NoError(t, testkit.ErrorOf(uvio.Pipe(uvhttp.ReplyStream(tk, w, r), from).Await(tk)))
				return
			}
			if r.URL.Path == "/told" {
				stopping, resolver := uv.WithResolvers[struct{}](tk.Loop())
				uvhttp.OnShutdown(r, func() { resolver.Resolve(struct{}{}) })
				w.(http.Flusher).Flush()
				testkit.Must(stopping.Await(tk))
				close(told)
				return
			}
			events := uvhttp.NewEventStream(tk, w, r)
			tk.Loop().SetTimeout(time.Millisecond, func() { assert.NoError(t, events.Send(uvhttp.Event{Data: "news"})) })
			assert.NoError(t, events.Wait(tk))
		})
		assert.True(t, text(2<<20) == bodyOf(s.get("/pipe")))
		events, other := s.get("/events"), s.get("/told")
		defer events.Body.Close()
		defer other.Body.Close()
		assert.Equal(t, "data: news\n", testkit.Must(bufio.NewReader(events.Body).ReadString('\n')))
		require.NoError(t, s.Config.Shutdown(t.Context()))
		<-told
	})
}

func TestHijackingUnderABridge(t *testing.T) {
	const switched = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: x\r\n\r\n"
	h := func(_ *uv.Task, w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/upgrade" {
			socket, early, err := uvhttp.Upgrade(w, r)
			require.NoError(t, err)
			assert.Equal(t, r.RemoteAddr, socket.RemoteAddr().String())
			testkit.Must(socket.Send(append([]byte(switched), early...)))
			uvio.Pipe(socket, socket) // which outlives the handler
			return
		}
		conn, buffered, err := http.NewResponseController(w).Hijack()
		if err != nil {
			fmt.Fprint(w, errors.Is(err, http.ErrNotSupported))
			return
		}
		defer conn.Close()
		assert.ErrorIs(t, testkit.ErrorOf(w.Write([]byte("x"))), http.ErrHijacked)
		say(conn, switched+string(testkit.Must(io.ReadAll(buffered))))
	}
	s, _ := http1.bridge(t, h)
	for _, path := range []string{"/upgrade", "/hijack"} {
		c := connect(t, s.Listener.Addr(), get(path)+"early ")
		go func() {
			c.send(text(1 << 20))
			_ = c.CloseWrite()
		}()
		assert.True(t, switched+"early "+text(1<<20) == c.rest(), path)
	}
	s, _ = http2.bridge(t, h)
	assert.Equal(t, "true", bodyOf(s.get("/hijack")))
}

//go:build linux

package soak

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvexec"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvws"
	"github.com/go-libuv/libuv/uv/worker"
)

// A route answers with the text that it was sent, by a long way round.
type route func(s *service, t *uv.Task, r *http.Request, text string) (string, error)

var routes = map[string]route{
	"plain": func(_ *service, _ *uv.Task, _ *http.Request, text string) (string, error) { return text, nil },
	"timer": func(_ *service, t *uv.Task, r *http.Request, text string) (string, error) {
		defer t.Loop().SetInterval(time.Duration(1+len(text))*time.Millisecond, func() {}).Stop()
		return text, testkit.ErrorOf(t.Loop().Sleep(time.Millisecond).AwaitContext(r.Context(), t))
	},
	"file": func(s *service, t *uv.Task, _ *http.Request, text string) (string, error) {
		l := t.Loop()
		dir := testkit.Must(uvfs.MkdirTemp(l, s.dir, "").Await(t))
		defer func() { testkit.Must(uvfs.RemoveAll(l, dir).Await(t)) }()
		defer testkit.Must(uvfs.Watch(l, dir, func(uvfs.Event) {})).Close()
		from, to := filepath.Join(dir, "from"), filepath.Join(dir, "to")
		testkit.Must(uvfs.WriteFile(l, from, []byte(text), 0o600).Await(t))
		testkit.Must(uvio.Pipe(uvfs.WriteStream(l, to, 0o600), uvfs.ReadStream(l, from)).Await(t))
		data, err := uvfs.ReadFile(l, to).Await(t)
		return string(data), err
	},
	"child": func(_ *service, t *uv.Task, r *http.Request, text string) (string, error) {
		cat := uvexec.Command("cat")
		cat.Input = []byte(text)
		result, err := uvexec.RunContext(r.Context(), t.Loop(), cat).Await(t)
		return string(result.Stdout), err
	},
	"worker": func(_ *service, t *uv.Task, r *http.Request, text string) (string, error) {
		w := worker.Start(t.Loop(), func(_ *uv.Loop, parent *worker.Port[string, string]) {
			parent.OnMessage(func(text string) { _, _ = parent.Send(text) })
		})
		defer w.Terminate()
		answer, resolver := uv.WithResolvers[string](t.Loop())
		w.OnMessage(resolver.Resolve)
		testkit.Must(w.Send(text))
		return answer.AwaitContext(r.Context(), t)
	},
	"pool": func(_ *service, t *uv.Task, r *http.Request, text string) (string, error) {
		return uv.WorkContext(r.Context(), t.Loop(), func(context.Context) (string, error) { return text, nil }).Await(t)
	},
	"fetch": func(s *service, t *uv.Task, r *http.Request, text string) (string, error) {
		request := testkit.Must(http.NewRequestWithContext(r.Context(), http.MethodPost, s.urls[1]+"/plain", strings.NewReader(text)))
		response, err := uvhttp.FetchRequest(t.Loop(), request).Await(t)
		if err != nil {
			return "", err
		}
		data, err := uvhttp.ReadBody(t.Loop(), response, 1<<30).Await(t)
		return string(data), err
	},
}

// echoSocket echoes by events, or else by iteration.
func echoSocket(t *uv.Task, w http.ResponseWriter, r *http.Request) {
	c, err := uvws.Accept(w, r, uvws.Config{PingInterval: patience, CloseTimeout: patience})
	if err != nil {
		return
	}
	if r.FormValue("events") == "1" {
		c.OnMessage(func(m uvws.Message) { _, _ = c.Send(m) })
		return
	}
	for m, err := range c.Messages(context.Background(), t) {
		if err == nil {
			_, _ = c.Send(m)
			_ = c.AwaitDrain(context.Background(), t)
		}
	}
}

// A service is the routes over HTTP and HTTPS.
type service struct {
	dir  string
	urls [2]string
}

// patience is how long the service waits for a client that stalls.
const patience = time.Second

func startService(l *uv.Loop, dir string, id testkit.Identity, log io.Writer) *service {
	s, mux := &service{dir: dir}, http.NewServeMux()
	for name, route := range routes {
		mux.Handle("/"+name, uvhttp.Handler(func(t *uv.Task, w http.ResponseWriter, r *http.Request) {
			sent, err := io.ReadAll(r.Body)
			text := string(sent)
			if err == nil {
				text, err = route(s, t, r, text)
			}
			if err != nil {
				text = err.Error()
			}
			_, _ = io.WriteString(w, text)
		}))
	}
	mux.Handle("/endless", uvhttp.OffLoop(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for piece, err := make([]byte, 20_000), error(nil); err == nil; {
			_, err = w.Write(piece)
		}
	})))
	mux.Handle("/socket", uvhttp.Handler(echoSocket))
	mux.HandleFunc("/abort", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })

	options := []uvhttp.Option{
		uvhttp.WithHeaderTimeout(patience), uvhttp.WithStallTimeout(patience),
		uvhttp.WithLogger(slog.New(slog.NewTextHandler(log, nil))),
	}
	for i, scheme := range []string{"http", "https"} {
		s.urls[i] = fmt.Sprint(scheme, "://", testkit.Must(uvhttp.Listen(l, "127.0.0.1:0", uvhttp.OnLoop(mux), options...)).Addr())
		options = append(options, uvhttp.WithTLS(id.Server))
	}
	uvhttp.Client(l).Transport.(*uvhttp.Transport).Dialer.TLS = id.Client
	return s
}

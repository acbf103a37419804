package uvhttp_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

// shutDown returns once Shutdown has begun, with a channel for its outcome.
func (s site) shutDown(ctx context.Context) <-chan error {
	outcome := make(chan error, 1)
	return testkit.On(s.loop, func(*uv.Task) <-chan error {
		s.Shutdown(ctx).OnSettled(func(_ struct{}, err error) { outcome <- err })
		return outcome
	})
}

func TestShutdownWaitsForAHandlerWhoseConnectionIsGone(t *testing.T) {
	started, gone := make(chan struct{}), make(chan uv.Resolver[int])
	s := serve(t, func(tk *uv.Task, _ http.ResponseWriter, r *http.Request) {
		close(started)
		_ = untilDone(tk, r)
		work, done := uv.WithResolvers[int](tk.Loop())
		gone <- done
		testkit.Must(work.Await(tk))
	})
	c := connect(t, s.Addr(), get("/"))
	<-started
	require.NoError(t, errors.Join(c.SetLinger(0), c.Close()))
	done := <-gone
	outcome := s.shutDown(t.Context())
	testkit.On(s.loop, func(tk *uv.Task) struct{} { return testkit.Must(s.loop.Sleep(brief).Await(tk)) })
	assert.Empty(t, outcome)
	done.Resolve(0)
	assert.NoError(t, <-outcome)
}

func TestShutdownDoesNotWaitForHeadersThatNeverEnd(t *testing.T) {
	s := serve(t, hello, uvhttp.WithHeaderTimeout(time.Hour))
	c := connect(t, s.Addr(), get("/")+"GET / HTTP/1.1\r\n")
	c.response()
	assert.NoError(t, <-s.shutDown(t.Context()))
	assert.Empty(t, c.rest())
}

func TestShutdownTellsLongLivedHandlersToFinish(t *testing.T) {
	started := make(chan struct{}, 1)
	mux := http.NewServeMux()
	mux.Handle("/events", uvhttp.Handler(func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
		events := uvhttp.NewEventStream(tk, w, r)
		assert.NoError(t, events.Send(uvhttp.Event{Data: r.FormValue("a") + text(len(r.FormValue("unread"))*fillsTheSystem)}))
		started <- struct{}{}
		assert.NoError(t, events.Wait(tk))
	}))
	mux.Handle("/plain", uvhttp.OffLoop(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
		w.(http.Flusher).Flush()
		started <- struct{}{}
		<-r.Context().Done()
		say(w, "plain")
	})))
	mux.Handle("/poll", uvhttp.OffLoop(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		told := make(chan struct{})
		uvhttp.OnShutdown(r, func() { t.Error("it was removed") })()
		uvhttp.OnShutdown(r, func() { close(told) })
		started <- struct{}{}
		<-told
		assert.NoError(t, r.Context().Err())
		say(w, "poll")
	})))
	mux.HandleFunc("/over", func(_ http.ResponseWriter, r *http.Request) {
		uvhttp.OnShutdown(r, func() { t.Error("its handler has returned") })
		started <- struct{}{}
	})
	s := serve(t, uvhttp.OnLoop(mux))
	clients := map[string]rawClient{}
	for path, body := range map[string]string{"/events?a=b": "data: b\n\n", "/plain": "plain", "/poll": "poll", "/over": "", "/events?unread=y": "-"} {
		clients[body] = connect(t, s.Addr(), get(path))
		<-started
	}
	delete(clients, "-")
	assert.NoError(t, <-s.shutDown(t.Context()))
	for want, c := range clients {
		_, body := c.response()
		assert.Equal(t, want, body)
	}
}

func TestAnUpgradedSocketIsToldWaitedForAndClosed(t *testing.T) {
	s := serve(t, func(_ *uv.Task, w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/wrapped" {
			w = &lockingWriter{ResponseWriter: w}
		}
		_, _, err := uvhttp.Upgrade(struct{ http.ResponseWriter }{w}, r)
		assert.ErrorIs(t, err, http.ErrNotSupported)
		w.WriteHeader(http.StatusSwitchingProtocols)
		socket, early, err := uvhttp.Upgrade(w, r)
		require.NoError(t, err)
		echo := func(p []byte) { testkit.Must(socket.Send(p)) }
		echo(early)
		socket.OnData(echo)
		socket.OnEnd(socket.End)
		socket.Resume()
		uvhttp.OnShutdown(r, func() { echo([]byte(" bye")) })
	})
	polite, stubborn := connect(t, s.Addr(), get("/")+"early"), connect(t, s.Addr(), get("/wrapped")+"early")
	for _, c := range []rawClient{polite, stubborn} {
		c.response()
		c.send(" late")
		testkit.Must(c.reader.Peek(len("early late")))
	}
	ctx, cancel := context.WithCancel(t.Context())
	outcome := s.shutDown(ctx)
	testkit.Must(polite.reader.Peek(len("early late bye")))
	require.NoError(t, polite.CloseWrite())
	assert.Equal(t, "early late bye", polite.rest())
	assert.Empty(t, outcome)
	cancel()
	assert.ErrorIs(t, <-outcome, context.Canceled)
	assert.Equal(t, "early late bye", stubborn.rest())

	_, _, err := uvhttp.Upgrade(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
	assert.ErrorIs(t, err, http.ErrNotSupported)
}

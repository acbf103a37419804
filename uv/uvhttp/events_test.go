package uvhttp_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
	"github.com/go-libuv/libuv/uv/uvtest"
)

func TestAnEventsTextStaysTextAndSilenceBringsAHeartbeat(t *testing.T) {
	uvtest.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		w := httptest.NewRecorder()
		events := uvhttp.NewEventStream(tk, w, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
		assert.NoError(t, events.Send(uvhttp.Event{Data: " a\n\nevent: b\r\nc\rd", Name: "n", ID: "7", Retry: time.Second}))
		assert.ErrorIs(t, events.Send(uvhttp.Event{Name: "a\ndata: b"}), uvhttp.ErrEventField)
		assert.ErrorIs(t, events.Send(uvhttp.Event{ID: "a\rb"}), uvhttp.ErrEventField)
		l.SetTimeout(uvhttp.DefaultHeartbeat-time.Second, func() { assert.NoError(t, events.Send(uvhttp.Event{})) })
		l.SetTimeout(3*uvhttp.DefaultHeartbeat, events.Close)
		assert.NoError(t, events.Wait(tk))
		assert.ErrorIs(t, events.Send(uvhttp.Event{}), uvio.ErrClosed)
		assert.Equal(t, "text/event-stream", w.Header().Get("Content-Type"))
		assert.Equal(t, "event: n\nid: 7\nretry: 1000\ndata:  a\ndata: \ndata: event: b\ndata: c\ndata: d\n\n"+"data: \n\n:\n\n:\n\n", w.Body.String())
	}, uvtest.VirtualTime())
}

func TestAnEventStreamEndsWhenItsClientLeavesOrItCannotFlush(t *testing.T) {
	ended := make(chan error)
	s := serve(t, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/hidden" {
			w = struct{ http.ResponseWriter }{w}
		}
		ended <- uvhttp.NewEventStream(tk, w, r).Wait(tk)
	})
	assert.NoError(t, testkit.Must(goClient(t).Get(s.url("/"))).Body.Close())
	assert.NoError(t, <-ended)
	connect(t, s.Addr(), get("/hidden"))
	assert.ErrorIs(t, <-ended, http.ErrNotSupported)
}

// source returns the two ends of a connection.
func source(tk *uv.Task) (from, feed *uvnet.Socket) {
	accepted, r := uv.WithResolvers[*uvnet.Socket](tk.Loop())
	server := testkit.Must(uvnet.Listen(tk.Loop(), "tcp", anyPort, r.Resolve))
	defer server.Close()
	feed = testkit.Must(uvnet.Dial(tk.Loop(), "tcp", server.Addr().String()).Await(tk))
	return testkit.Must(accepted.Await(tk)), feed
}

func TestAPipeIntoAReplyGoesAtTheClientsPace(t *testing.T) {
	large, stalled := text(3*fillsTheSystem), make(chan struct{})
	s := serve(t, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
		from, feed := source(tk)
		testkit.Must(feed.Send([]byte(large)))
		feed.End()
		piped := uvio.Pipe(uvhttp.ReplyStream(tk, &lockingWriter{ResponseWriter: w}, r), from)
		for before := 0; before != feed.Buffered(); {
			before = feed.Buffered()
			testkit.Must(tk.Loop().Sleep(brief).Await(tk))
		}
		assert.Positive(t, feed.Buffered())
		close(stalled)
		assert.EqualValues(t, len(large), testkit.Must(piped.Await(tk)))
	})
	c := connect(t, s.Addr(), get("/"))
	<-stalled
	_, body := c.response()
	assert.True(t, body == large)
}

func TestAPipeThatFailsNeverLooksLikeAWholeReply(t *testing.T) {
	failure, ended := errors.New("the source failed"), make(chan error, 1)
	var from *uvnet.Socket
	s := serve(t, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
		var feed *uvnet.Socket
		from, feed = source(tk)
		testkit.Must(feed.Send([]byte("part")))
		if r.URL.Path == "/early" {
			from.CloseWithError(failure)
		}
		_, err := uvio.Pipe(uvhttp.ReplyStream(tk, w, r), from).Await(tk)
		http.Error(w, "sorry", http.StatusBadGateway)
		ended <- err
	})
	response, _ := connect(t, s.Addr(), get("/early")).response()
	assert.Equal(t, http.StatusBadGateway, response.StatusCode)
	assert.ErrorIs(t, <-ended, failure)

	response = testkit.Must(goClient(t).Get(s.url("/")))
	defer response.Body.Close()
	assert.NoError(t, s.loop.Post(func() { from.CloseWithError(failure) }))
	assert.ErrorIs(t, testkit.ErrorOf(io.ReadAll(response.Body)), io.ErrUnexpectedEOF)
	assert.ErrorIs(t, <-ended, failure)

	assert.NoError(t, testkit.Must(goClient(t).Get(s.url("/"))).Body.Close())
	assert.Error(t, <-ended, "the client has left")
	assert.True(t, testkit.On(s.loop, func(*uv.Task) bool { return from.Closed() }))
}

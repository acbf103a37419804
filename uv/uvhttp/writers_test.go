package uvhttp_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

// fillsTheSystem is more than a loopback connection holds, and less than a reply may queue.
const fillsTheSystem = 12 << 20

// A lockingWriter holds a lock across each call, as otelhttp's does.
type lockingWriter struct {
	http.ResponseWriter
	mu sync.Mutex
}

func (w *lockingWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.ResponseWriter.Write(p)
}

func (w *lockingWriter) FlushError() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *lockingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func TestOnlyTheHandlersOwnTasksAndCopiesWaitForTheClient(t *testing.T) {
	large, waiting := text(fillsTheSystem), make(chan []string, 1)
	handler := uvhttp.Handler(func(tk *uv.Task, w http.ResponseWriter, _ *http.Request) {
		l, returned := tk.Loop(), []string{}
		start := func(name string, stranger bool, write func()) *uv.Promise[struct{}] {
			return testkit.Task(l, func(tk *uv.Task) {
				if stranger {
					tk.BeginLineage()
				}
				write()
				returned = append(returned, name)
			})
		}
		all := uv.All(l,
			start("child", false, func() { say(w, large) }),
			start("stranger", true, func() { say(w, "<a>"); w.(http.Flusher).Flush() }),
			start("copy", true, func() { testkit.Must(io.CopyN(w, strings.NewReader(large), 50_000)) }),
		)
		l.NextTick(func() {
			say(w, large)
			waiting <- append([]string{"callback"}, returned...)
		})
		testkit.Must(all.Await(tk))
	})
	for _, h := range []uvhttp.Handler{handler, uvhttp.OffLoop(handler)} {
		c := connect(t, serve(t, h).Addr(), get("/"))
		assert.Equal(t, []string{"callback", "stranger"}, <-waiting)
		_, body := c.response()
		assert.True(t, body == large+"<a>"+large[:50_000]+large)
	}
}

func TestALockAroundTheWriterStopsNobody(t *testing.T) {
	large, written := text(fillsTheSystem), make(chan struct{})
	s := serve(t, func(tk *uv.Task, raw http.ResponseWriter, r *http.Request) {
		l, w := tk.Loop(), &lockingWriter{ResponseWriter: raw}
		events := uvhttp.NewEventStream(tk, w, r)
		defer events.Close()
		assert.NoError(t, events.Send(uvhttp.Event{Data: large}))
		holding := make(chan struct{})
		goroutine := uv.Go(l, func(context.Context) (struct{}, error) {
			w.mu.Lock()
			defer w.mu.Unlock()
			close(holding)
			return struct{}{}, testkit.ErrorOf(io.WriteString(raw, large[:30_000]))
		})
		<-holding
		assert.NoError(t, events.Send(uvhttp.Event{Data: "last"}))
		close(written)
		testkit.Must(goroutine.Await(tk))
	})
	c := connect(t, s.Addr(), get("/"))
	<-written
	_, body := c.response()
	assert.True(t, body == "data: "+large+"\n\n"+large[:30_000]+"data: last\n\n")
}

func TestAHandlerThatNeverHasToWaitLetsTheLoopTurn(t *testing.T) {
	s := serve(t, func(tk *uv.Task, w http.ResponseWriter, _ *http.Request) {
		turned := false
		tk.Loop().SetImmediate(func() { turned = true })
		for p := make([]byte, 1000); !turned; {
			testkit.Must(w.Write(p))
		}
	})
	assert.Contains(t, connect(t, s.Addr(), "HEAD / HTTP/1.0\r\n\r\n").rest(), "200 OK")
}

package uvhttp_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// writeUntilHeld returns how much a task has written, once it has had to wait for a client
// that reads nothing.
func writeUntilHeld(l *uv.Loop, written *int) int {
	for before := -1; ; {
		now := testkit.On(l, func(tk *uv.Task) int {
			testkit.Must(l.Sleep(brief).Await(tk))
			return *written
		})
		if now == before && now > 0 {
			return now
		}
		before = now
	}
}

func TestABridgedHandlerWaitsForItsClientAndHearsWhenThatLeaves(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		written, ended := 0, make(chan error, 1)
		s, l := p.bridge(t, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/other" {
				say(w, "served")
				return
			}
			_, err := tk.Loop().Async(func(*uv.Task) error { // a task that it has started waits too
				for piece := make([]byte, 10_000); ; written += len(piece) {
					if _, err := w.Write(piece); err != nil {
						return err
					}
				}
			}).Await(tk)
			assert.NotErrorIs(t, err, uvio.ErrQueueFull)
			ended <- tk.Wait(r.Context())
		})
		response := s.get("/")
		assert.Less(t, writeUntilHeld(l, &written), uvio.MaxQueued)
		assert.Equal(t, "served", bodyOf(s.get("/other")))
		require.NoError(t, response.Body.Close())
		assert.ErrorIs(t, <-ended, context.Canceled)
	})
}

func TestOthersNeverWaitForABridgedReplysClient(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		writers := make(chan http.ResponseWriter, 1)
		s, l := p.bridge(t, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
			w.(http.Flusher).Flush()
			writers <- w
			_ = tk.Wait(r.Context())
		})
		response, w := s.get("/"), <-writers
		defer response.Body.Close()
		var lock sync.Mutex // as in a logger
		write := func(size int) error {
			lock.Lock()
			defer lock.Unlock()
			return errors.Join(testkit.ErrorOf(io.WriteString(w, text(size))), http.NewResponseController(w).Flush())
		}
		testkit.On(l, func(_ *uv.Task) bool {
			l.NextTick(func() { assert.NoError(t, write(3)) })
			return assert.NoError(t, write(12<<20))
		})
		assert.True(t, text(12<<20)+text(3) == string(testkit.Must(io.ReadAll(io.LimitReader(response.Body, 12<<20+3)))))

		err := testkit.On(l, func(*uv.Task) (err error) {
			for piece := make([]byte, 1<<20); err == nil; {
				_, err = w.Write(piece)
			}
			return err
		})
		assert.ErrorIs(t, err, uvio.ErrQueueFull)
		assert.Error(t, testkit.ErrorOf(io.Copy(io.Discard, response.Body)), "a reply with a hole must not look whole")
	})
}

func TestDeadlinesPassThroughABridge(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		failures := make(chan error, 1)
		s, _ := p.bridge(t, func(_ *uv.Task, w http.ResponseWriter, r *http.Request) {
			control := http.NewResponseController(w)
			if r.Method == http.MethodPost {
				assert.NoError(t, control.SetReadDeadline(time.Now().Add(time.Millisecond)))
				failures <- testkit.ErrorOf(io.ReadAll(r.Body))
				return
			}
			assert.NoError(t, control.SetWriteDeadline(time.Now().Add(brief)))
			failures <- testkit.ErrorOf(io.Copy(w, readFunc(func(p []byte) (int, error) { return len(p), nil })))
		})
		never, feed := io.Pipe()
		var requests sync.WaitGroup
		defer requests.Wait()
		defer feed.Close()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		requests.Go(func() { _, _ = s.Client().Do(newRequest(t, "POST", s.URL, never).WithContext(ctx)) })
		assert.ErrorIs(t, <-failures, os.ErrDeadlineExceeded)
		requests.Go(func() { _, _ = s.Client().Do(newRequest(t, "GET", s.URL, nil).WithContext(ctx)) })
		assert.Error(t, <-failures)
	})
}

func TestABridgedHandlersPanicReachesTheServer(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		s, _ := p.bridge(t, func(_ *uv.Task, w http.ResponseWriter, r *http.Request) {
			say(w, "part")
			w.(http.Flusher).Flush()
			if r.URL.Path == "/abort" {
				panic(http.ErrAbortHandler)
			}
			panic("bad handler")
		})
		for _, path := range []string{"/abort", "/"} {
			assert.Empty(t, s.log.String())
			response := s.get(path)
			body, err := io.ReadAll(response.Body)
			assert.Error(t, err)
			assert.Equal(t, "part", string(body))
			assert.NoError(t, response.Body.Close())
		}
		assert.Eventually(t, func() bool { return strings.Contains(s.log.String(), "bad handler") }, time.Minute, time.Millisecond)
	})
}

func TestALoopThatStopsUnderABridge(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		written := 0
		s, l := p.bridge(t, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case "/waiting":
				w.(http.Flusher).Flush()
				_ = tk.Wait(r.Context())
			case "/writing":
				for piece := make([]byte, 1<<20); testkit.ErrorOf(w.Write(piece)) == nil; {
					written += len(piece)
				}
			default:
				say(w, text(100_000))
				tk.Loop().Stop()
			}
		})
		waiting, writing := s.get("/waiting"), s.get("/writing")
		writeUntilHeld(l, &written)
		assert.True(t, text(100_000) == bodyOf(s.get("/stop")), "a finished reply is whole")
		require.NoError(t, l.Wait())
		for _, cut := range []*http.Response{waiting, writing} {
			assert.Error(t, testkit.ErrorOf(io.Copy(io.Discard, cut.Body)))
			assert.NoError(t, cut.Body.Close())
		}
		refused := s.get("/")
		assert.Equal(t, http.StatusServiceUnavailable, refused.StatusCode)
		assert.Empty(t, bodyOf(refused))
		assert.Empty(t, s.log.String())
	})
}

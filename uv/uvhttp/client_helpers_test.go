package uvhttp_test

import (
	"bufio"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

// A fakeServer gives each connection to a function on a goroutine, until the end of the test.
type fakeServer struct {
	addr, url string
	accepted  atomic.Int32
}

// A fakeConn is its end of a connection.
type fakeConn struct {
	net.Conn
	in *bufio.Reader
}

// startFake serves TLS unless config is nil.
func startFake(t *testing.T, config *tls.Config, serve func(c fakeConn)) *fakeServer {
	testkit.NoLeaks(t)
	listener := testkit.Must(new(net.ListenConfig).Listen(t.Context(), "tcp", anyPort))
	s := &fakeServer{addr: listener.Addr().String(), url: "http://" + listener.Addr().String()}
	if config != nil {
		s.url = "https://" + s.addr
	}
	var accepting, serving sync.WaitGroup
	var conns []net.Conn
	accepting.Go(func() {
		for {
			raw, err := listener.Accept()
			if err != nil {
				return
			}
			s.accepted.Add(1)
			conns = append(conns, raw)
			conn := raw
			if config != nil {
				conn = tls.Server(raw, config)
			}
			serving.Go(func() {
				defer raw.Close()
				serve(fakeConn{conn, bufio.NewReader(conn)})
			})
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		accepting.Wait()
		for _, conn := range conns {
			_ = conn.Close()
		}
		serving.Wait()
	})
	return s
}

// head returns nil if no request comes.
func (c fakeConn) head() *http.Request {
	r, _ := http.ReadRequest(c.in)
	return r
}

// skipRequest reports whether a whole one came.
func (c fakeConn) skipRequest() bool {
	r := c.head()
	return r != nil && testkit.ErrorOf(io.Copy(io.Discard, r.Body)) == nil
}

func (c fakeConn) untilClosed() { _, _ = io.Copy(io.Discard, c.in) }

const okReply = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"

func answerOK(c fakeConn) {
	for c.skipRequest() {
		say(c, okReply)
	}
}

func newRequest(t *testing.T, method, url string, body io.Reader) *http.Request {
	return testkit.Must(http.NewRequestWithContext(t.Context(), method, url, body))
}

// A watchedBody is a request's body of no known kind or size.
type watchedBody struct {
	io.Reader
	closes  atomic.Int32
	closed  chan struct{}
	onClose error
}

func watchBody(r io.Reader) *watchedBody { return &watchedBody{Reader: r, closed: make(chan struct{})} }

func (b *watchedBody) Close() error {
	if b.closes.Add(1) == 1 {
		close(b.closed)
	}
	return b.onClose
}

type readFunc func(p []byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }

// receiveIn is a channel's receive for a task.
func receiveIn[T any](t *testing.T, tk *uv.Task, ch <-chan T) T {
	v, _, err := uv.Recv(t.Context(), tk, ch)
	return testkit.Must(v, err)
}

// collectUntil runs the collector and the loop until done is closed.
func collectUntil(tk *uv.Task, done <-chan struct{}) {
	for {
		select {
		case <-done:
			return
		default:
			runtime.GC()
			testkit.Must(tk.Loop().Sleep(time.Millisecond).Await(tk))
		}
	}
}

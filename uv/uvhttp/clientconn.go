package uvhttp

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// A clientConn is one of a transport's connections.
type clientConn struct {
	transport *Transport
	origin    origin
	socket    *uvnet.Socket
	tls       *tls.ConnectionState
	reader    *bufio.Reader // on the connection itself
	head      headRecorder

	idle, reused bool
	waiting      bool // in Read
	hurried      bool // Read must not wait
	sending      *upload
	unwatch      func()
	listeners    [3]func()
}

var (
	errStalled  = fmt.Errorf("uvhttp: the server has stalled: %w", os.ErrDeadlineExceeded)
	errNoAnswer = fmt.Errorf("uvhttp: the server closed the connection without a response: %w", io.ErrUnexpectedEOF)
)

func newClientConn(tr *Transport, to origin, socket *uvnet.Socket) *clientConn {
	c := &clientConn{transport: tr, origin: to, socket: socket, tls: socket.TLS()}
	c.reader = bufio.NewReader(c)
	socket.Unref()
	socket.OnDataBorrowed(func([]byte) { c.close(nil) }) // it flows only while it is idle
	c.listeners[0] = socket.OnEnd(func() {
		if c.idle {
			c.close(nil)
		}
	})
	c.listeners[1] = socket.OnError(c.close)
	c.listeners[2] = socket.OnTimeout(func() {
		if c.idle || c.waiting {
			c.close(errStalled)
		}
	})
	return c
}

func (c *clientConn) close(err error) {
	c.transport.forget(c)
	c.socket.CloseWithError(err)
	c.stopWatching()
	c.sending.abandon()
}

func (c *clientConn) stopWatching() {
	if c.unwatch != nil {
		c.unwatch()
		c.unwatch = nil
	}
}

// Read feeds the reader.
func (c *clientConn) Read(p []byte) (n int, err error) {
	if c.hurried {
		return 0, uvio.ErrWouldWait
	}
	if p, err = c.head.admit(p); err != nil {
		return 0, err
	}
	c.waiting = true
	c.socket.Ref()
	c.socket.SetTimeout(c.transport.StallTimeout)
	n, err = c.socket.Blocking().Read(p)
	c.socket.Unref()
	c.waiting = false
	c.head.record(p[:n], err)
	return n, err
}

func (c *clientConn) roundTrip(r *http.Request, body io.ReadCloser) (*http.Response, error) {
	c.socket.Pause()
	c.unwatch = module.Watch(r.Context(), c.transport.loop, c.close)
	outgoing, wantsGzip := c.transport.prepare(r, body)
	c.sending = startUpload(c, outgoing)
	response, err := c.readResponse(r)
	if err != nil {
		c.close(err)
		return nil, err
	}
	response.TLS = c.tls
	switch {
	case response.StatusCode == http.StatusSwitchingProtocols:
		response.Body = c.switchProtocols()
	case response.Body == http.NoBody:
		c.recycle(response)
	default:
		response.Body = newResponseBody(c, response, wantsGzip)
	}
	return response, nil
}

// readResponse skips informational responses, which count towards the limit.
func (c *clientConn) readResponse(r *http.Request) (*http.Response, error) {
	c.head.begin(c.reader, c.transport.MaxHeaderBytes)
	response, err := http.ReadResponse(c.reader, r)
	for err == nil && response.StatusCode/100 == 1 && response.StatusCode != http.StatusSwitchingProtocols {
		response, err = http.ReadResponse(c.reader, r)
	}
	switch cut := c.head.end(c.reader); {
	case !errors.Is(cut, io.EOF):
		return response, cmp.Or(cut, err)
	case len(c.head.bytes) == 0:
		return nil, errNoAnswer
	}
	return response, err
}

// switchProtocols gives the connection away.
func (c *clientConn) switchProtocols() *Upgraded {
	c.stopWatching()
	c.socket.OffData()
	c.socket.Pause()
	for _, remove := range c.listeners {
		remove()
	}
	c.socket.SetTimeout(0)
	c.socket.Ref()
	early, _ := c.reader.Peek(c.reader.Buffered())
	return newUpgraded(c.socket, bytes.Clone(early))
}

// recycle follows the end of a response.
func (c *clientConn) recycle(response *http.Response) {
	timeout := min(c.transport.IdleTimeout, keepAliveHint(response.Header))
	fit := !response.Close && !response.Request.Close && c.sending.complete && c.reader.Buffered() == 0
	if !fit || timeout <= 0 || c.socket.CanRead() || !c.transport.keep(c) {
		c.close(nil)
		return
	}
	c.stopWatching()
	c.sending = nil
	c.socket.SetTimeout(timeout)
	c.socket.Resume()
}

// keepAliveHint is how long the server will keep the connection, less a margin.
func keepAliveHint(header http.Header) time.Duration {
	if _, rest, found := strings.Cut(first(header["Keep-Alive"]), "timeout="); found {
		text, _, _ := strings.Cut(rest, ",")
		if seconds, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31); err == nil {
			return time.Duration(seconds)*time.Second - time.Second
		}
	}
	return math.MaxInt64
}

package uvhttp

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"fmt"
	"os"
	"time"

	"github.com/go-libuv/libuv/internal/expect"
	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// A clientConn is one of a transport's connections.
type clientConn struct {
	pool        *pool
	destination destination
	socket      *uvnet.Socket
	tls         *tls.ConnectionState
	listeners   [3]func() // which remove them
	idleness

	reader *bufio.Reader // on the connection itself
	head   headRecorder
	rest   bytes.Buffer // what a server that has hung up left unread

	call    *call // nil between requests
	waiting bool  // in Read, for the server
	hurried bool  // Read must not wait

	stallTimeout time.Duration // what the socket's timeout was set to
	justWrote    bool          // so the socket has started that timeout again

	answers *expect.Answers
	wait    expect.Wait
}

var errStalled = fmt.Errorf("uvhttp: the server has stalled: %w", os.ErrDeadlineExceeded)

func newClientConn(p *pool, to destination, socket *uvnet.Socket) *clientConn {
	c := &clientConn{pool: p, destination: to, socket: socket, tls: socket.TLS(), answers: expect.Of(socket.Loop())}
	c.reader, c.host, c.wait.On = bufio.NewReader(c), new(idleList), socket.Handle()
	socket.Unref()
	socket.Blocking() // from now on, the socket keeps what came before an error
	socket.Pause()
	socket.OnDataBorrowed(func([]byte) { c.closeIfIdle() }) // it flows only while it is idle
	c.listeners = [...]func(){socket.OnEnd(c.closeIfIdle), socket.OnError(c.broke), socket.OnTimeout(c.timedOut)}
	return c
}

func (c *clientConn) close(err error) {
	c.pool.remove(c)
	c.timer.Stop()
	c.socket.CloseWithError(err)
}

func (c *clientConn) closeIfIdle() {
	if c.idle {
		c.close(nil)
	}
}

// broke leaves a call to find the error, behind what the server had sent.
func (c *clientConn) broke(err error) {
	c.close(err)
	if c.call != nil {
		c.call.upload.abandon()
	}
}

func (c *clientConn) timedOut() {
	if !c.waiting || c.call == nil || c.call.upload.awaitsBody() {
		return
	}
	// The end of an upload may still be in the system, on its way to a slow reader.
	u := &c.call.upload
	before := u.heldBySystem
	u.heldBySystem = look.Unsent(c.socket.Handle())
	if u.heldBySystem < before {
		c.restartStallTimeout()
	} else {
		c.call.fail(errStalled)
	}
}

func (c *clientConn) restartStallTimeout() {
	c.stallTimeout = c.pool.transport.StallTimeout
	c.wait.Noticed = time.Time{} // and so does a virtual clock's patience
	c.socket.Loop().EmptySnapshot().Run(func() { c.socket.SetTimeout(c.stallTimeout) })
}

// Read feeds the reader.
func (c *clientConn) Read(p []byte) (n int, err error) {
	p, err = c.head.admit(p)
	if err != nil {
		return 0, err
	}
	switch {
	case c.rest.Len() > 0:
		n, err = c.rest.Read(p)
	case c.socket.CanRead():
		n, err = c.socket.Blocking().Read(p)
	case c.hurried:
		err = uvio.ErrWouldWait
	default:
		n, err = c.awaitData(p)
	}
	c.justWrote = false
	c.head.record(p[:n], err)
	return n, err
}

func (c *clientConn) awaitData(p []byte) (int, error) {
	if !c.justWrote || c.stallTimeout != c.pool.transport.StallTimeout {
		c.restartStallTimeout()
	}
	c.waiting = true
	c.socket.Ref()
	c.answers.Begin(&c.wait)
	defer func() {
		c.answers.End(&c.wait)
		c.socket.Unref()
		c.waiting = false
	}()
	return c.socket.Blocking().Read(p)
}

// takeRest frees the descriptor of a server that has hung up, if the socket holds all that
// it sent. It runs in a plain callback, where a read does not wait.
func (c *clientConn) takeRest() {
	if c.waiting {
		return
	}
	if _, err := c.rest.ReadFrom(c.socket.Blocking()); err == nil {
		c.close(nil)
	}
}

// switchProtocols gives the connection away.
func (c *clientConn) switchProtocols() *Upgraded {
	c.socket.OffData()
	c.socket.Pause()
	for _, remove := range c.listeners {
		remove()
	}
	c.timer.Stop()
	c.socket.SetTimeout(0)
	c.socket.Ref()
	early, _ := c.reader.Peek(c.reader.Buffered())
	return newUpgraded(c.socket, bytes.Clone(early))
}

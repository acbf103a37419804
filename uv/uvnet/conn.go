package uvnet

import (
	"io"
	"net"

	"github.com/go-libuv/libuv/uv/uvio"
)

// Conn returns the socket as a [net.Conn], which also has CloseWrite. It can be used
// from anywhere: see [uvio.Blocking]. From now on the socket stays half open after
// its peer's end, so close it when you are done.
//
// For TLS, use [TLSClient] or [TLSServer] and then their socket's Conn. A [tls.Conn]
// around this one holds a [sync.Mutex] while it waits, and a second task that wanted
// that mutex would block the loop.
func (s *Socket) Conn() net.Conn { return &conn{s.Blocking(), s.LocalAddr(), s.RemoteAddr()} }

type conn struct {
	*uvio.Blocking
	local, remote net.Addr
}

func (c *conn) LocalAddr() net.Addr  { return c.local }
func (c *conn) RemoteAddr() net.Addr { return c.remote }

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.Blocking.Read(p)
	return n, c.describe("read", err)
}

func (c *conn) Write(p []byte) (int, error) {
	n, err := c.Blocking.Write(p)
	return n, c.describe("write", err)
}

// describe gives an error the type that code written for package net looks for.
func (c *conn) describe(op string, err error) error {
	if err == nil || err == io.EOF { //nolint:errorlint // readers compare it so
		return err
	}
	return &net.OpError{Op: op, Net: c.local.Network(), Source: c.local, Addr: c.remote, Err: err}
}

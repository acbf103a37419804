package uvhttp

import (
	"runtime"
	"sync"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// Upgraded is the body of a [Transport]'s response with status 101: the connection itself.
// Its methods are those of [uvio.Blocking]. The request's context no longer matters to it.
type Upgraded struct {
	socket    *uvnet.Socket
	conn      *uvio.Blocking
	abandoned runtime.Cleanup

	mu    sync.Mutex
	early []byte // what came with the response's head
}

func newUpgraded(socket *uvnet.Socket, early []byte) *Upgraded {
	u := &Upgraded{socket: socket, conn: socket.Blocking(), early: early}
	u.abandoned = runtime.AddCleanup(u, func(conn *uvio.Blocking) { _ = conn.Close() }, u.conn)
	return u
}

// Socket hands the connection over, with the bytes that have been taken from it and not yet
// read. The socket is paused and half open, and the caller closes it. Call it on the loop.
func (u *Upgraded) Socket() (socket *uvnet.Socket, early []byte) {
	module.Own(u.socket.Loop(), "uvhttp.Upgraded.Socket")
	u.abandoned.Stop()
	u.mu.Lock()
	defer u.mu.Unlock()
	early, u.early = u.early, nil
	return u.socket, early
}

// Read implements [io.Reader].
func (u *Upgraded) Read(p []byte) (int, error) {
	defer runtime.KeepAlive(u)
	u.mu.Lock()
	n := copy(p, u.early)
	u.early = u.early[n:]
	u.mu.Unlock()
	if n > 0 {
		return n, nil
	}
	return u.conn.Read(p)
}

// Write implements [io.Writer].
func (u *Upgraded) Write(p []byte) (int, error) {
	defer runtime.KeepAlive(u)
	return u.conn.Write(p)
}

// CloseWrite ends the writing side. What the server sends can still be read.
func (u *Upgraded) CloseWrite() error {
	defer runtime.KeepAlive(u)
	return u.conn.CloseWrite()
}

// Close closes the connection.
func (u *Upgraded) Close() error {
	u.abandoned.Stop()
	u.mu.Lock()
	u.early = nil
	u.mu.Unlock()
	return u.conn.Close()
}

package uvtest

import (
	"net/netip"
	"time"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/expect"
	"github.com/go-libuv/libuv/internal/inet"
)

// patienceWithServers returns how much longer the clock waits for an HTTP server's answer. It
// does not wait for a server on its own loop, whose handler may be waiting for the clock.
func (c *clock) patienceWithServers(now time.Time) (left time.Duration) {
	var own map[connection]bool
	for wait := range expect.Of(c.loop).All() {
		if wait.Noticed.IsZero() {
			wait.Noticed = now
		}
		patience := Patience - now.Sub(wait.Noticed)
		if patience <= left {
			continue
		}
		if tcp, ok := wait.On.(*handles.TCP); ok {
			if own == nil {
				own = c.ownConnections()
			}
			if ends := connectionOf(tcp); own[connection{ends.remote, ends.local}] {
				continue
			}
		}
		left = patience
	}
	return left
}

type connection struct{ local, remote netip.AddrPort }

// connectionOf leaves zero what the handle does not have.
func connectionOf(tcp *handles.TCP) connection {
	local, _ := tcp.LocalAddr()
	remote, _ := tcp.RemoteAddr()
	return connection{inet.Unmapped(local), inet.Unmapped(remote)}
}

func (c *clock) ownConnections() map[connection]bool {
	own := map[connection]bool{}
	for object := range (*core.Loop)(c.loop.Raw()).Objects() {
		if tcp, ok := object.Handle.(*handles.TCP); ok {
			own[connectionOf(tcp)] = true
		}
	}
	return own
}

package portable

import (
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/uv"
)

// A Host is what package uv offers to a script engine alone. See its file guest.go.
type Host interface {
	Pin(pinned bool) (was bool)
	Snapshot() uv.Snapshot
	Restore(uv.Snapshot)
}

// HostOf returns the host of l.
func HostOf(l *uv.Loop) Host { return (*core.Loop)(l.Raw()).Host().(Host) }

// In is [uv.Snapshot.Run] for values that may be from an earlier loop, or zero.
func In(l *uv.Loop, values uv.Snapshot, fn func()) {
	host := HostOf(l)
	defer host.Restore(host.Snapshot())
	if values != (uv.Snapshot{}) {
		host.Restore(values)
	}
	fn()
}

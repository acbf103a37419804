package inet

import (
	"log/slog"
	"net"
	"time"

	"github.com/go-libuv/libuv/uv"
)

// warnEvery is how often a loop logs one message. Peers decide how often its cause occurs.
const warnEvery = 10 * time.Second

// warnings are a loop's messages, and when each was last logged.
type warnings map[string]warning

type warning struct {
	logged  time.Time
	skipped int // since then
}

// Warn logs an error after which a socket goes on, unless l has lately logged that message.
func Warn(l *uv.Loop, message string, addr net.Addr, err error) {
	all := uv.Shared[warnings](l)
	if *all == nil {
		*all = warnings{}
	}
	last := (*all)[message]
	if time.Since(last.logged) < warnEvery {
		last.skipped++
		(*all)[message] = last
		return
	}
	(*all)[message] = warning{logged: time.Now()}
	slog.Warn(message, "address", addr, "error", err, "skipped", last.skipped)
}

// WarnOfAccept is [Warn] for a failure to accept.
func WarnOfAccept(l *uv.Loop, addr net.Addr, err error) {
	Warn(l, "libuv: a connection could not be accepted", addr, err)
}

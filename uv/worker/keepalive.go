package worker

import "github.com/go-libuv/libuv/uv"

// A keepAlive is a hold on a loop that can be taken and let go any number of times.
type keepAlive struct{ release func() }

func (a *keepAlive) set(l *uv.Loop, held bool) {
	switch {
	case held && a.release == nil && !l.Stopped():
		a.release = l.Hold()
	case !held && a.release != nil:
		a.release()
		a.release = nil
	}
}

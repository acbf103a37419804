package adapter

import (
	"errors"

	"github.com/go-libuv/libuv/uv"
)

// process is what Node's process has and a loop lacks: an exit code, and an exit
// that does not return.
type process struct {
	code     int
	exiting  bool // the exit hooks have begun
	finished bool // and Exit was called since
}

func newLoop(l *uv.Loop) loop {
	p := new(process)
	l.OnExit(func(err error) {
		p.exiting = true
		if errors.As(err, new(*uv.PanicError)) || errors.As(err, new(*uv.Rejection)) {
			p.code = 1
		}
	})
	return loop{l, p}
}

func (l loop) SetExitCode(code int) { l.code = code }
func (l loop) ExitCode() int        { return l.code }

func (l loop) Exit() {
	l.finished = l.exiting
	l.uv.Stop()
}

func (l loop) OnceExit(fn func()) {
	l.uv.OnExit(func(error) {
		if !l.finished {
			fn()
		}
	})
}

package adapter

import (
	"errors"

	"github.com/go-libuv/libuv/uv"
)

// process is what Node's process has and a loop lacks: an exit code, and an exit
// that does not return.
type process struct {
	code     int
	hasCode  bool
	exiting  bool // the exit hooks have begun
	finished bool // an exit hook has called Exit
}

func (p *process) SetExitCode(code int) { p.code, p.hasCode = code, true }
func (p *process) ExitCode() int        { return p.code }

func (p *process) beginExit(err error) {
	p.exiting = true
	if isFatal(err) {
		p.SetExitCode(1)
	}
}

// endExit takes Run's error. A fatal one from an exit hook gives the code 1 only
// if no code is set.
func (p *process) endExit(err error) {
	if isFatal(err) && !p.hasCode {
		p.SetExitCode(1)
	}
}

func isFatal(err error) bool {
	return errors.As(err, new(*uv.PanicError)) || errors.As(err, new(*uv.Rejection))
}

func (l loop) Exit() {
	l.finished = l.exiting
	l.uv.Stop()
}

func (l loop) OnceBeforeExit(fn func()) {
	var remove func()
	remove = l.uv.OnBeforeExit(func() {
		remove()
		l.unlessStopped(fn)
	})
}

func (l loop) OnceExit(fn func()) {
	l.uv.OnExit(func(error) {
		if !l.finished {
			fn()
		}
	})
}

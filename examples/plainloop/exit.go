package plainloop

func (l *loop) Exit() {
	l.exited = true
}

func (l *loop) SetExitCode(code int) {
	l.exitCode = code
}

func (l *loop) ExitCode() int { return l.exitCode }

func (l *loop) OnceBeforeExit(fn func()) {
	l.beforeExit = append(l.beforeExit, fn)
}

func (l *loop) OnceExit(fn func()) {
	l.exit = append(l.exit, fn)
}

// runBeforeExit runs the hooks as one callback. Those that they add wait for
// the next time.
func (l *loop) runBeforeExit() {
	l.callback(func() {
		for range len(l.beforeExit) {
			if !l.exited {
				shift(&l.beforeExit)()
			}
		}
	})
}

func (l *loop) runExit() {
	if l.exited { // nothing follows the hooks, not even microtasks
		l.exited = false
		l.try(l.callExitHooks)
		return
	}
	l.callback(l.callExitHooks)
}

func (l *loop) callExitHooks() {
	l.exiting = true
	for _, hook := range l.exit {
		if !l.exited {
			hook()
		}
	}
}

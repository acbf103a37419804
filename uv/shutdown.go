package uv

import (
	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/internal/registry"
	"github.com/go-libuv/libuv/internal/uverr"
)

// shutDown does what the way out owes to Go code. A Goexit in that code makes
// it run again, so each step resumes where it left off.
func (l *Loop) shutDown() {
	l.heedContext()
	l.inbox.close()
	l.runPosts(probe.ExitPhase)
	if l.life.stage < exiting {
		l.life.stage, l.plainTicks = exiting, nil
		l.runHooks(probe.ExitPhase, l.emitExit)
	}
	l.life.stage = closing
	l.Stop()
	l.endWaits()
	l.cleanUp()
	l.unwindTasks()
	l.cleanUp() // after what their deferred calls did
	l.forgetWatches()
	l.endObservation()
}

func (l *Loop) runHooks(phase probe.Phase, emit func()) {
	l.phase, l.queue = phase, probe.HookQueue
	l.scope = &l.emptyScope
	l.begin(nil, nil)
	l.callback(emit)
}

func (l *Loop) release() {
	l.watchdog.stop()
	l.core.Release()
	// After a Goexit the loop is closed already.
	uverr.Must(l.Raw().Close())
	// Users' timers and promises point at the Loop, and must not pin the rest.
	l.ticks, l.microtasks = queue.Queue[func()]{}, queue.Queue[job]{}
	l.rejections, l.immediates, l.timers, l.hooks = rejections{}, immediates{}, timers{}, hooks{}
	l.chain, l.inbox.holders = chain{}, registry.Table[holder]{}
	l.scope, l.scopedTicks = &l.emptyScope, scopedTicks{}
	close(l.life.done)
}

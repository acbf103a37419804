package uv

import "github.com/go-libuv/libuv"

// Since libuv 1.45, and so in Node 20 and later, timers end a turn: they run
// even if the loop has just died, and nothing follows them if they leave it
// dead. Before 1.45 they open a turn.
var timersOpenTurn = !libuv.Version().AtLeast(1, 45)

// timersLast gives the newer order on the older libuv. The two differ only in
// what unreferenced timers and immediates do as the loop dies.
type timersLast struct {
	midRun       bool // a check phase has passed since uv_run began
	justRan      bool // timers have run since the last check phase
	diedInTimers bool
}

// turn runs libuv's loop until nothing keeps it alive.
func (l *Loop) turn() {
	order := &l.native.order
	l.core.Run(int(libuv.RunDefault))
	if timersOpenTurn && order.midRun && !order.diedInTimers && !l.stopped.Load() && l.timers.isDue() {
		l.core.Invoke(l.timersPhase)
	}
	*order = timersLast{justRan: order.justRan && !order.diedInTimers}
}

func (o *timersLast) admitTimers() bool { return !o.justRan }

func (o *timersLast) afterTimers(l *Loop) {
	if timersOpenTurn {
		o.justRan = true
		o.diedInTimers = o.midRun && !l.alive()
	}
}

func (o *timersLast) admitCheck() bool {
	admit := !o.justRan || !o.diedInTimers
	o.midRun, o.justRan = true, false
	o.diedInTimers = !admit
	return admit
}

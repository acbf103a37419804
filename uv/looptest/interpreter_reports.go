package looptest

import "sync"

// listen prints the errors that nobody handles, unless they are to be fatal.
func (in *interpreter) listen() {
	if in.scenario.fatal {
		need[Exits](in.loop, &op{name: `"fatal"`, place: in.scenario.Place})
	} else if reports, ok := in.loop.(Reports); ok {
		reports.OnUncaught(in.report("uncaughtException"))
		reports.OnUnhandledRejection(in.report("unhandledRejection"))
		reports.OnRejectionHandled(in.report("rejectionHandled"))
	}
}

func (in *interpreter) report(event string) func(Reason) {
	return func(reason Reason) {
		if in.ctx.Err() == nil {
			in.guard(func() { in.print(event+" "+string(reason), in.scenario.Place) })
			in.call(in.listeners.take(event), string(reason))
		}
	}
}

// listeners holds the ops that wait for the next report of each kind.
type listeners struct {
	mu      sync.Mutex
	byEvent map[string][]*op
}

func (l *listeners) add(o *op) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byEvent == nil {
		l.byEvent = map[string][]*op{}
	}
	l.byEvent[o.name] = append(l.byEvent[o.name], o.do...)
}

func (l *listeners) take(event string) []*op {
	l.mu.Lock()
	defer l.mu.Unlock()
	list := l.byEvent[event]
	delete(l.byEvent, event)
	return list
}

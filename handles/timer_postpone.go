package handles

import (
	"container/list"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Before 1.48, libuv's timers phase also runs the timers that fall due during
// it, so one that restarts itself at 0 ms starves the loop. Such a start is
// parked far in the future, and made from the next idle phase.
var timersPhaseCanStarve = libuvBetween(oldestMinor, 47)

// postponedTimers are the parked timers of one loop, in order of their starts.
type postponedTimers struct {
	timers list.List
	resume *Idle // open while there are any
}

// postpone parks t if it must wait, and reports whether it did.
func (t *Timer) postpone() bool {
	loop := t.object.Loop()
	if !timersPhaseCanStarve || loop.Firing() == nil {
		return false
	}
	// A closing timer's callback runs in the close phase.
	if firing, ok := loop.Firing().Handle.(*Timer); !ok || firing.object.Finished() {
		return false
	}
	parked := core.Shared[postponedTimers](loop)
	if parked.resume == nil {
		resume, err := NewIdle(t.Loop())
		if err != nil {
			return false // the loop is being torn down
		}
		resume.hide()
		uverr.Must(resume.Unref())
		uverr.Must(resume.Start(parked.startAll))
		parked.resume = resume
	}
	t.postponed = parked.timers.PushBack(t)
	return true
}

func (p *postponedTimers) startAll() {
	for p.timers.Len() > 0 {
		t := p.timers.Front().Value.(*Timer)
		uverr.Must(t.Start(0, t.Repeat(), t.callback))
	}
}

func (t *Timer) cancelPostponed() {
	if t.postponed == nil {
		return
	}
	parked := core.Shared[postponedTimers](t.object.Loop())
	parked.timers.Remove(t.postponed)
	t.postponed = nil
	if parked.timers.Len() == 0 {
		uverr.Must(parked.resume.Close(nil))
		parked.resume = nil
	}
}

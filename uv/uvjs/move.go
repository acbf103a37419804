package uvjs

import (
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvjs/internal/portable"
)

// A runtime of package eventloop outlives its loops, since each Run or Start makes a new one.

// SetLink is called by the option that package portable makes.
func (c *config) SetLink(link *portable.Link) { c.link = link }

func (r *Runtime) offerMoves() {
	if link := r.config.link; link != nil {
		link.Attach, link.ClearTimers, link.Pending = r.resumeOn, r.timers.stopAll, r.timers.count
	}
}

// visitLoop is followLoop for a runtime that stays when the loop ends.
func (r *Runtime) visitLoop() {
	r.life.leaveLoop = []func(){r.loop.AddCleanup(func() {
		for e := r.timers.pending.First(); e != nil; e = e.Next() {
			e.Value.pause()
		}
		r.detach()
		r.loop = nil
	})}
}

// resumeOn gives l all that the script is waiting for.
func (r *Runtime) resumeOn(l *uv.Loop) {
	r.attach(l)
	r.jobs.scheduled, r.jobs.ticksAhead, r.rejections.scheduled = false, 0, false
	r.scheduleJobs()
	if r.rejections.any() {
		r.scheduleRejections()
	}
	for range r.jobs.ticks.Len() {
		next := r.jobs.ticks.Pop()
		r.jobs.ticks.Push(next)
		portable.In(l, next.values, func() { l.NextTick(r.jobs.runNextTick) })
	}
	var timers []*portable.Timer
	for e := r.timers.pending.First(); e != nil; e = e.Next() {
		switch waiting := e.Value.(type) {
		case *timeout:
			timers = append(timers, &waiting.timer)
		case *immediate:
			portable.In(l, waiting.values, waiting.start)
		}
	}
	portable.Resume(l, timers)
}

func (s *timers) count() (n int) {
	for e := s.pending.First(); e != nil; e = e.Next() {
		n++
	}
	return n
}

package core

// #include <uv.h>
import "C"

import (
	"runtime"
	"sync"
	"time"

	"github.com/go-libuv/libuv/internal/uverr"
)

// A teardown is the state of a loop that is being ended because a Goexit cut its uv_run short.
//
// libuv may have had other callbacks ready, in a list on its stack, and those are lost.
// Further turns bring the rest. If nothing was lost, the loop then closes as usual.
type teardown struct {
	damage  damage
	pending []lastEvent // that the latest turn brought
}

type lastEvent struct {
	object *Object
	status uverr.Errno
}

// damage is what an interrupted callback may have done to libuv. Each includes the one before.
type damage int

const (
	intact       damage = iota
	lostHandles         // some may never finish closing, nor their requests complete
	lostRequests        // some that the pool has finished may never call back
	cannotTurn          // another turn could assert, or repeat a callback
)

// maxIdleTurns is how many turns, a millisecond apart, the teardown waits for an object that
// may be lost.
const maxIdleTurns = 100

// leaked keeps the loops that could not be closed, with the memory that they have pinned.
var leaked struct {
	sync.Mutex
	loops []*Loop
}

// LeakedLoops returns the number of loops that could not be closed. Anyone may call it.
func LeakedLoops() int {
	leaked.Lock()
	defer leaked.Unlock()
	return len(leaked.loops)
}

// Abandoned reports whether a Goexit has cut uv_run short.
func (l *Loop) Abandoned() bool { return l.teardown != nil }

// abandon ends the loop after a Goexit in a callback. It must run before the Goexit leaves
// that callback, as libuv links handles into lists on the C stack. It starts again if one of
// the last callbacks also calls Goexit.
func (l *Loop) abandon() {
	if l.ptr == nil {
		return // such a second start has finished the job
	}
	if l.teardown == nil {
		l.teardown = &teardown{damage: l.damageBy(l.firing)}
	}
	if l.host != nil {
		l.host.Abandon()
	}
	l.Abort()
	l.endForeign()
	l.drain()
	if len(l.openForeignHandles()) > 0 && !l.alive() {
		l.endForeign()
		l.drain()
	}
	for object := range l.objects.All() {
		if object.Handle == nil {
			l.finishLost(object)
		}
	}
	for object := range l.objects.All() {
		l.finishLost(object)
	}
	l.discard()
}

// damageBy returns the damage done by a Goexit in the callback of an object.
func (l *Loop) damageBy(interrupted *Object) damage {
	if interrupted == nil {
		return intact // it came through Invoke
	}
	if interrupted.ptr == nil {
		return cannotTurn // it came through CallFromC, from anywhere in libuv
	}
	event := C.uv_handle_type(C.UV_UNKNOWN_HANDLE)
	if interrupted.state != finished {
		event = (*C.uv_handle_t)(interrupted.ptr)._type
	}
	request := interrupted.requestType()
	// Windows takes all that is ready at once, and these releases are told of it only once.
	dropsWakeUps := runtime.GOOS == "windows" || C.uv_version() == 0x013100 || C.uv_version() == 0x013101

	switch {
	case event == C.UV_TIMER, event == C.UV_IDLE, event == C.UV_PREPARE, event == C.UV_CHECK:
		return intact
	case request == C.UV_WRITE, request == C.UV_UDP_SEND:
		return cannotTurn
	case (request == C.UV_FS || event == C.UV_FS_POLL) && l.bridge.IOUringIsAllowed():
		return cannotTurn
	case interrupted.usesPool(), event == C.UV_FS_POLL, dropsWakeUps:
		return lostRequests
	case interrupted.state == finished, event == C.UV_SIGNAL:
		return lostHandles
	}
	return intact
}

// postpone keeps a last callback until the turn is over, since coroutines cannot switch inside
// it.
func (s *teardown) postpone(object *Object, status uverr.Errno) {
	s.pending = append(s.pending, lastEvent{object, status})
}

// drain turns the loop, and makes the last callbacks, until only lost objects remain.
func (l *Loop) drain() {
	s := l.teardown
	for idle := 0; ; idle++ {
		if s.damage < cannotTurn {
			C.uv_run((*C.uv_loop_t)(l.ptr), C.UV_RUN_NOWAIT)
		}
		for len(s.pending) > 0 {
			next := s.pending[0]
			s.pending = s.pending[1:]
			l.finish(next.object, next.status)
		}
		certain, possible := l.outstanding()
		if certain {
			idle = 0
		}
		if !possible || idle > maxIdleTurns {
			return
		}
		time.Sleep(time.Millisecond)
	}
}

// outstanding reports whether some object is certain to end, and whether some may.
func (l *Loop) outstanding() (certain, possible bool) {
	damage := l.teardown.damage
	for object := range l.objects.All() {
		if object.state == finished {
			continue
		}
		if damage == intact || damage == lostHandles && object.usesPool() {
			return true, true
		}
		if object.requestType() == C.UV_WORK && object.state == open {
			if _, over := l.bridge.PeekRequest(object.ptr); !over {
				return true, true
			}
		}
		possible = true
	}
	return false, possible
}

// finishLost makes an object's last callback, unless libuv has. A request whose result is not
// certain gets UNKNOWN.
func (l *Loop) finishLost(object *Object) {
	if object.state == finished {
		return
	}
	object.lost = true
	l.finish(object, l.statusOfLost(object))
}

func (l *Loop) statusOfLost(object *Object) uverr.Errno {
	request := object.requestType()
	switch {
	case object.Handle != nil:
		return 0
	case object.state == ending && (request == C.UV_GETADDRINFO || request == C.UV_GETNAMEINFO):
		return C.UV_EAI_CANCELED
	case object.state == ending:
		return C.UV_ECANCELED
	}
	if status, over := l.bridge.PeekRequest(object.ptr); over {
		return status
	}
	return C.UV_UNKNOWN
}

// discard frees all that libuv is done with.
func (l *Loop) discard() {
	for object := range l.objects.All() {
		if object.lost {
			continue
		}
		l.objects.Remove(object.id)
		if object.Handle == nil {
			l.bridge.FreeRequest(object.ptr)
		} else if object.retained == 0 {
			free(object.ptr)
		}
	}
	l.bridge.ForgetStack()
	closed := l.objects.Len() == 0 && l.closeNative() == 0
	if closed {
		l.pinner.Unpin()
	} else {
		leaked.Lock()
		leaked.loops = append(leaked.loops, l)
		leaked.Unlock()
	}
	l.release(!closed)
	l.unregister()
}

package uv

import (
	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/probe"
)

func (in *inside) Where() probe.Position {
	at := probe.Position{Iteration: in.iteration, Phase: in.phase, Queue: in.queue}
	if object := in.core.Firing(); object != nil && !object.Internal {
		at.Phase, at.Queue = phaseOf(object)
		// The count moves with the loop's check handle, which users' precede.
		if at.Phase <= probe.CheckPhase {
			at.Iteration++
		}
	} else if at.Phase == probe.PollPhase {
		at.Iteration++
	}
	if in.draining != 0 {
		at.Queue = in.draining
	}
	return at
}

func phaseOf(object *core.Object) (probe.Phase, probe.Queue) {
	handle, ok := object.Handle.(libuv.Handle)
	if !ok {
		return probe.PollPhase, probe.RequestQueue
	}
	phase := probe.PollPhase
	switch kind := handle.Type(); {
	case object.Finished():
		phase = probe.ClosePhase
	case kind == libuv.TimerHandle:
		phase = probe.TimersPhase
	case kind == libuv.IdleHandle:
		phase = probe.IdlePhase
	case kind == libuv.PrepareHandle:
		phase = probe.PreparePhase
	case kind == libuv.CheckHandle:
		phase = probe.CheckPhase
	}
	return phase, probe.HandleQueue
}

// codeOf returns users' function behind a microtask, or zero.
func codeOf(microtask job) probe.Code {
	if j, ok := microtask.(interface{ code() probe.Code }); ok {
		return j.code()
	}
	return 0
}

func (fn funcJob) code() probe.Code { return probe.CodeOf(fn) }

func (t *Task) code() probe.Code { return t.coroutine.code }

func (j *scopedJob) code() probe.Code { return codeOf(j.job) }

func (h *lastHandler[T]) code() probe.Code { return probe.CodeOf(h.fn) }

func (d *derived[T, U, H]) code() probe.Code { return probe.CodeIn(d.handler) }

func (b *chainBlock[T, U, H]) code() probe.Code { return probe.CodeIn(b.steps[b.done].handler) }

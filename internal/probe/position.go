package probe

import "fmt"

// A Phase is a part of a loop's iteration, or of its start or end.
type Phase uint8

// Package monitor documents the phases.
const (
	MainPhase Phase = iota
	IdlePhase
	PreparePhase
	PollPhase
	CheckPhase
	ClosePhase
	TimersPhase
	BeforeExitPhase
	ExitPhase
)

var phaseNames = [...]string{"main", "idle", "prepare", "poll", "check", "close", "timers", "beforeExit", "exit"}

// String returns the phase's name.
func (p Phase) String() string { return nameOf(phaseNames[:], uint8(p)) }

// MarshalText returns the phase's name.
func (p Phase) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// A Queue is where a callback waited.
type Queue uint8

// Package monitor documents the queues. Those from TickQueue on are a
// checkpoint's.
const (
	MainQueue Queue = iota
	TimerQueue
	ImmediateQueue
	PostQueue
	HandleQueue
	RequestQueue
	HookQueue
	TickQueue
	MicrotaskQueue
	RejectionQueue
)

var queueNames = [...]string{"main", "timer", "immediate", "post", "handle", "request", "hook", "tick", "microtask", "rejection"}

// String returns the queue's name.
func (q Queue) String() string { return nameOf(queueNames[:], uint8(q)) }

// MarshalText returns the queue's name.
func (q Queue) MarshalText() ([]byte, error) { return []byte(q.String()), nil }

func nameOf(names []string, index uint8) string {
	if int(index) < len(names) {
		return names[index]
	}
	return fmt.Sprint(index)
}

// A Position says when in a loop's life a callback runs.
type Position struct {
	Iteration uint64
	Phase     Phase
	Queue     Queue
}

// String formats p as "iteration 2, poll phase, tick queue".
func (p Position) String() string {
	return fmt.Sprintf("iteration %d, %v phase, %v queue", p.Iteration, p.Phase, p.Queue)
}

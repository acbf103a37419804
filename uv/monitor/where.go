package monitor

import (
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/uv"
)

// A Position says when in a loop's life a callback runs. It has the fields
// Iteration, Phase and Queue.
//
// The main function, and the timers that are due when it returns, are in
// iteration 0. Each later one runs from its [IdlePhase] to its [TimersPhase], on
// every version of libuv. A tick or a microtask has the phase of the callback
// that it follows.
type Position = probe.Position

// A Phase is a part of a loop's iteration, or of its start or end. It prints as
// its name, such as "poll".
type Phase = probe.Phase

// The phases, in their order.
const (
	MainPhase       Phase = probe.MainPhase
	IdlePhase       Phase = probe.IdlePhase    // the thin layer's idle handles
	PreparePhase    Phase = probe.PreparePhase // and its prepare handles
	PollPhase       Phase = probe.PollPhase    // I/O, libuv's pending callbacks, jobs and posts
	CheckPhase      Phase = probe.CheckPhase   // immediates
	ClosePhase      Phase = probe.ClosePhase
	TimersPhase     Phase = probe.TimersPhase
	BeforeExitPhase Phase = probe.BeforeExitPhase
	ExitPhase       Phase = probe.ExitPhase // the last posts, exit hooks, and unwinding tasks
)

// A Queue is where a callback waited. It prints as its name, such as "tick".
type Queue = probe.Queue

// The queues.
const (
	MainQueue      Queue = probe.MainQueue // the main function alone
	TimerQueue     Queue = probe.TimerQueue
	ImmediateQueue Queue = probe.ImmediateQueue
	PostQueue      Queue = probe.PostQueue
	HandleQueue    Queue = probe.HandleQueue  // an event or the close of a libuv handle
	RequestQueue   Queue = probe.RequestQueue // the end of a libuv request
	HookQueue      Queue = probe.HookQueue    // beforeExit and exit hooks
	TickQueue      Queue = probe.TickQueue
	MicrotaskQueue Queue = probe.MicrotaskQueue // also promise handlers and resumed tasks
	RejectionQueue Queue = probe.RejectionQueue // reports of rejections
)

// Where returns the position of the code that calls it, and needs no setting up.
// It belongs to the loop: anywhere else it panics, as [uv.Loop.NextTick] does.
func Where(l *uv.Loop) Position {
	module.Own(l, "monitor.Where")
	return probe.Of(l).Where()
}

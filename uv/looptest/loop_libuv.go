package looptest

import (
	"context"
	"time"
)

// A LibuvRunner makes a loop at libuv's own level and calls main, which runs
// it. It stops the loop if ctx ends, and afterwards frees whatever is left.
type LibuvRunner func(ctx context.Context, main func(LibuvLoop)) error

// LibuvLoop is the least that a loop at libuv's level offers. It may also
// implement [Idles], [Prepares], [Checks], [Asyncs] and [Stoppable]. Each method
// is the libuv function of that name.
type LibuvLoop interface {
	Run(mode RunMode) (alive bool, err error)
	UpdateTime() error
	NewTimer() (Timer, error)
}

// A RunMode is the mode of uv_run.
type RunMode string

// The modes of uv_run.
const (
	RunDefault RunMode = "default"
	RunOnce    RunMode = "once"
	RunNoWait  RunMode = "nowait"
)

// Stoppable is a [LibuvLoop] with uv_stop.
type Stoppable interface{ Stop() error }

// Idles is a [LibuvLoop] with idle handles.
type Idles interface{ NewIdle() (Watcher, error) }

// Prepares is a [LibuvLoop] with prepare handles.
type Prepares interface{ NewPrepare() (Watcher, error) }

// Checks is a [LibuvLoop] with check handles.
type Checks interface{ NewCheck() (Watcher, error) }

// Asyncs is a [LibuvLoop] with async handles.
type Asyncs interface {
	NewAsync(callback func()) (Async, error)
}

// Handle is a uv_handle_t. It may also implement [Referable].
type Handle interface{ Close(onClose func()) error }

// Referable is a [Handle] with uv_ref and uv_unref.
type Referable interface {
	Ref() error
	Unref() error
}

// Timer is a uv_timer_t. It may also implement [Repeatable].
type Timer interface {
	Handle
	Start(timeout, repeat time.Duration, callback func()) error
	Stop() error
}

// Repeatable is a [Timer] with uv_timer_again and uv_timer_set_repeat.
type Repeatable interface {
	Again() error
	SetRepeat(repeat time.Duration) error
}

// Watcher is an idle, prepare or check handle.
type Watcher interface {
	Handle
	Start(callback func()) error
	Stop() error
}

// Async is a uv_async_t.
type Async interface {
	Handle
	Send() error
}

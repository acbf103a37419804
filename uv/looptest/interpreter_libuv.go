package looptest

import (
	"context"
	"errors"
	"fmt"
)

// Run makes a LibuvRunner a [Subject]. A scenario at Node's level is
// unsupported.
func (r LibuvRunner) Run(ctx context.Context, s *Scenario, emit func(line string)) error {
	if !s.libuv {
		return fmt.Errorf("%v: Node's level needs a looptest.Runner: %w", s.Place, errors.ErrUnsupported)
	}
	return interpret(ctx, s, emit, r, func(in *interpreter, loop LibuvLoop) {
		in.libuv = loop
		in.callback(s.main)()
		in.freeing = true
	})
}

// An openHandle is a handle, until it is closed.
type openHandle struct {
	Handle
	closed bool
}

func (in *interpreter) libuvStep(o *op) error {
	switch o.name {
	case "uv_run":
		alive, err := in.libuv.Run(o.mode)
		if err == nil && in.ctx.Err() == nil {
			in.emit(runLine(alive))
		}
		return err
	case "uv_stop":
		return need[Stoppable](in.libuv, o).Stop()
	case "uv_update_time":
		return in.libuv.UpdateTime()
	case "uv_timer_start":
		timer := open(in, o, in.libuv.NewTimer)
		return timer.Start(duration(o.ms), duration(o.repeat), in.counted(o, func() { check(timer.Stop(), o) }))
	case "uv_idle_start":
		return in.watch(o, need[Idles](in.libuv, o).NewIdle)
	case "uv_prepare_start":
		return in.watch(o, need[Prepares](in.libuv, o).NewPrepare)
	case "uv_check_start":
		return in.watch(o, need[Checks](in.libuv, o).NewCheck)
	case "uv_async_init":
		if _, again := in.handles.get(o.id); again {
			panic(abort{malformed(o.place, "handle %q is initialised twice", o.id)})
		}
		open(in, o, func() (Async, error) { return need[Asyncs](in.libuv, o).NewAsync(in.callback(o.do)) })
		return nil
	}
	return in.handleStep(o, in.handle(o))
}

func runLine(alive bool) string {
	if alive {
		return "uv_run alive"
	}
	return "uv_run done"
}

func (in *interpreter) handleStep(o *op, h *openHandle) error {
	switch o.name {
	case "uv_timer_stop":
		return need[Timer](h.Handle, o).Stop()
	case "uv_timer_again":
		return need[Repeatable](h.Handle, o).Again()
	case "uv_timer_set_repeat":
		return need[Repeatable](h.Handle, o).SetRepeat(duration(o.repeat))
	case "uv_async_send":
		return need[Async](h.Handle, o).Send()
	case "uv_ref":
		return need[Referable](h.Handle, o).Ref()
	case "uv_unref":
		return need[Referable](h.Handle, o).Unref()
	case "uv_close":
		h.closed = true
		return h.Close(in.callback(o.do))
	}
	return need[Watcher](h.Handle, o).Stop()
}

// handle returns the handle of an op's id, unless C would crash on it.
func (in *interpreter) handle(o *op) *openHandle {
	h := in.handles.lookup(o.id, o)
	if h.closed {
		panic(abort{malformed(o.place, "handle %q is used after uv_close", o.id)})
	}
	return h
}

// open returns the handle of an op's id, which it makes on first use.
func open[H Handle](in *interpreter, o *op, create func() (H, error)) H {
	if _, made := in.handles.get(o.id); !made {
		h, err := create()
		check(err, o)
		in.handles.bind(o.id, &openHandle{Handle: h})
	}
	return in.handle(o).Handle.(H)
}

func (in *interpreter) watch(o *op, create func() (Watcher, error)) error {
	watcher := open(in, o, create)
	return watcher.Start(in.counted(o, func() { check(watcher.Stop(), o) }))
}

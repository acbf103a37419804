package uvhttp

import (
	"cmp"
	"context"
	"errors"
	"net/http/httptrace"
	"reflect"
	"slices"

	"github.com/go-libuv/libuv/uv"
)

// noTrace stands in for the trace of a request that has none.
var noTrace = new(httptrace.ClientTrace)

// moveTrace returns a context whose trace gives each call of ctx's hooks to run. The error
// is that of the one hook that has a result, and nil for the rest.
func moveTrace(ctx context.Context, run func(hook func() error) error) context.Context {
	trace := httptrace.ContextClientTrace(ctx)
	if trace == nil {
		return ctx
	}
	moved := *trace
	for _, field := range reflect.ValueOf(&moved).Elem().Fields() {
		if field.Kind() == reflect.Func && !field.IsNil() {
			field.Set(moveHook(reflect.ValueOf(field.Interface()), run))
		}
	}
	return httptrace.WithClientTrace(untraced{ctx}, &moved)
}

func moveHook(hook reflect.Value, run func(hook func() error) error) reflect.Value {
	return reflect.MakeFunc(hook.Type(), func(args []reflect.Value) []reflect.Value {
		args = slices.Clone(args) // the hook may be called later
		err := run(func() (err error) {
			if results := hook.Call(args); len(results) > 0 {
				err, _ = results[0].Interface().(error)
			}
			return err
		})
		return []reflect.Value{reflect.ValueOf(&err).Elem()}[:hook.Type().NumOut()]
	})
}

// untraced hides a context's trace, which [httptrace.WithClientTrace] would call as well.
type untraced struct{ context.Context }

func (c untraced) Value(key any) any {
	value := c.Context.Value(key)
	if _, ok := value.(*httptrace.ClientTrace); ok {
		return nil
	}
	return value
}

// traceOnLoop brings a task's hooks back from the goroutines of another transport.
func traceOnLoop(ctx context.Context, l *uv.Loop) context.Context {
	values := l.Snapshot()
	return moveTrace(ctx, func(hook func() error) error {
		done := make(chan error, 1)
		refused := l.Post(func() {
			err := uv.ErrStopped
			defer func() { done <- err }()
			if !l.Stopped() {
				values.Run(func() { err = hook() })
			}
		})
		if refused != nil {
			return refused
		}
		return <-done
	})
}

// offLoopHooks runs the hooks of a caller on another goroutine, which may block. They run in
// order, and a task waits for those that it calls.
type offLoopHooks struct {
	loop     *uv.Loop
	ctx      context.Context
	lane     *uv.Lane
	last     *uv.Promise[error]
	deferred bool // nobody waits for now
}

func (h *offLoopHooks) run(hook func() error) error {
	if h.lane == nil {
		h.lane = uv.NewLane(h.loop)
	}
	h.last = uv.GoOn(context.Background(), h.lane, func(context.Context) (hookErr, _ error) { return hook(), nil })
	if t := h.loop.CurrentTask(); t != nil && !h.deferred {
		return h.await(t)
	}
	return nil
}

func (h *offLoopHooks) await(t *uv.Task) error {
	hookErr, err := h.last.AwaitContext(h.ctx, t)
	if failure, ok := errors.AsType[*uv.PanicError](err); ok {
		panic(failure)
	}
	return cmp.Or(hookErr, err)
}

// awaitAfter calls fn, which must not be suspended by a hook, and then waits for the hooks
// that it has called. h may be nil.
func (h *offLoopHooks) awaitAfter(t *uv.Task, fn func()) {
	if h == nil {
		fn()
		return
	}
	h.deferred = true
	fn()
	h.deferred = false
	if h.last != nil {
		_ = h.await(t) // the caller looks at the context
	}
}

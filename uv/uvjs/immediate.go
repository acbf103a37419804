package uvjs

import (
	"reflect"

	"github.com/dop251/goja"

	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/uv"
)

// An immediate is Node's Immediate. Like a timeout, it is a [goja.DynamicObject].
type immediate struct {
	properties
	r            *Runtime
	immediate    *uv.Immediate // nil unless it is waiting on a loop
	values       uv.Snapshot
	place        queue.Element[scheduled]
	call         call // zero once it has run or been cleared
	unreferenced bool
}

var immediateType = reflect.TypeFor[*immediate]()

func (r *Runtime) newImmediate(c goja.FunctionCall) goja.Value {
	r.unwindIfEnded()
	i := &immediate{r: r, values: r.host.Snapshot(), call: call{fn: r.callbackOf(c), args: argumentsFrom(c, 1)}}
	if r.timers.immediateClass == nil {
		r.timers.immediateClass = r.newClass("Immediate")
	}
	i.call.this, i.place.Value = r.newInstance(i, r.timers.immediateClass), i
	if r.loop != nil {
		i.start()
	}
	r.timers.pending.Push(&i.place)
	return i.call.this
}

func (i *immediate) start() {
	i.immediate = i.r.loop.SetImmediate(i.run)
	if i.unreferenced {
		i.immediate.Unref()
	}
}

func (i *immediate) run() { i.r.callback(i.take()) }

func (i *immediate) take() (c call) {
	c, i.call, i.immediate = i.call, call{}, nil
	i.r.timers.pending.Remove(&i.place)
	return c
}

func (i *immediate) destroyed() bool { return i.call.fn == nil }

func (i *immediate) clear() {
	if !i.destroyed() {
		i.immediate.Stop()
		i.take()
	}
}

func clearImmediate(c goja.FunctionCall) goja.Value {
	if i, ok := behind[*immediate](c.Argument(0)); ok {
		i.clear()
	}
	return nil
}

func (i *immediate) pause() { i.immediate = nil }

func (i *immediate) hasRef() bool { return !i.destroyed() && !i.unreferenced }

func (i *immediate) setRef(referenced bool) {
	i.unreferenced = !referenced
	switch {
	case i.immediate == nil:
	case referenced:
		i.immediate.Ref()
	default:
		i.immediate.Unref()
	}
}

func (i *immediate) Get(key string) goja.Value {
	if key == "_destroyed" {
		return i.r.vm.ToValue(i.destroyed())
	}
	return i.properties.Get(key)
}

func (i *immediate) Has(key string) bool { return i.Get(key) != nil }

package uvjs

import (
	"reflect"
	"strconv"
	"time"

	"github.com/dop251/goja"

	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/uv/uvjs/internal/portable"
)

// A timeout is Node's Timeout, for setTimeout and setInterval. It is a
// [goja.DynamicObject], which costs a fraction of an ordinary object.
type timeout struct {
	properties
	r      *Runtime
	object *goja.Object
	timer  portable.Timer
	place  queue.Element[scheduled] // among the pending, unless it is destroyed

	callback goja.Value    // null once it is cleared
	fn       goja.Callable // callback, or nil if that is not a function
	args     []goja.Value
	delay    float64 // in milliseconds; -1 once it is cleared
	id       int     // zero until a script asks

	repeats   bool // a script can make that differ from the timer
	armed     bool // timer will fire
	destroyed bool
}

var timeoutType = reflect.TypeFor[*timeout]()

func (r *Runtime) newTimeout(c goja.FunctionCall, repeats bool) goja.Value {
	t := &timeout{r: r, fn: r.callbackOf(c), callback: c.Argument(0), args: argumentsFrom(c, 2), repeats: repeats, destroyed: true}
	t.delay = r.delayOf(c.Argument(1))
	r.unwindIfEnded()
	t.object, t.place.Value = r.newInstance(t, r.timeoutClass()), t
	t.start()
	t.revive()
	return t.object
}

func (t *timeout) start() {
	t.armed = true
	t.timer.Start(t.r.loop, time.Duration(t.delay)*time.Millisecond, t.repeats, t.fire)
}

func (t *timeout) fire() {
	t.armed = false
	t.timer.Fired(t.r.loop)
	if t.fn == nil {
		t.clear()
		return
	}
	_, err := t.r.enter(call{t.fn, t.object, t.args})
	switch {
	case t.destroyed:
	case t.delay < 0 || t.timer.Repeats() && !t.repeats:
		t.clear()
	case t.repeats && !t.timer.Repeats():
		t.start()
	case !t.repeats && !t.armed:
		t.timer.Expire()
		t.destroy()
	}
	if err != nil {
		t.r.throw(err)
	}
}

func (t *timeout) revive() {
	if s := &t.r.timers; t.destroyed {
		t.destroyed = false
		s.pending.Push(&t.place)
		t.publishID()
	}
}

func (t *timeout) destroy() {
	s := &t.r.timers
	t.destroyed = true
	s.pending.Remove(&t.place)
	if t.id != 0 {
		delete(s.byID, strconv.Itoa(t.id))
	}
}

func (t *timeout) clear() {
	t.callback, t.fn = goja.Null(), nil
	if !t.destroyed {
		t.timer.Stop()
		t.delay, t.args = -1, nil
		t.destroy()
	}
}

func (t *timeout) refresh() goja.Value {
	if t.delay > 0 {
		t.timer.Refresh(t.r.loop)
		t.armed = true
		t.revive()
	}
	return nil
}

func (t *timeout) hasRef() bool { return t.timer.HasRef() }

func (t *timeout) setRef(referenced bool) { t.timer.SetRef(referenced) }

func (t *timeout) pause() { t.timer.Stop() }

func (t *timeout) toPrimitive() goja.Value {
	if s := &t.r.timers; t.id == 0 {
		s.lastID++
		t.id = s.lastID
		t.publishID()
	}
	return t.r.vm.ToValue(t.id)
}

// publishID lets clearTimeout find t by its number.
func (t *timeout) publishID() {
	if t.id != 0 && !t.destroyed {
		t.r.timers.byID[strconv.Itoa(t.id)] = t
	}
}

func (r *Runtime) clearTimeout(c goja.FunctionCall) goja.Value {
	value := c.Argument(0)
	t, _ := behind[*timeout](value)
	if goja.IsNumber(value) || goja.IsString(value) {
		t = r.timers.byID[value.String()]
	}
	if t != nil {
		t.clear()
	} else if link := r.config.link; link != nil {
		link.ClearOther(value)
	}
	return nil
}

func (r *Runtime) timeoutClass() *goja.Object {
	if r.timers.timeoutClass != nil {
		return r.timers.timeoutClass
	}
	class := r.newClass("Timeout")
	defineHidden(class, "refresh", method(r, "refresh", (*timeout).refresh))
	defineHidden(class, "close", method(r, "close", func(t *timeout) goja.Value { t.clear(); return nil }))
	toPrimitive := method(r, "[Symbol.toPrimitive]", (*timeout).toPrimitive)
	check(class.DefineDataPropertySymbol(goja.SymToPrimitive, toPrimitive, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	r.timers.timeoutClass, r.timers.byID = class, map[string]*timeout{}
	return class
}

// Get has the fields of Node's that packages are known to use.
func (t *timeout) Get(key string) goja.Value {
	switch key {
	case "_onTimeout":
		return t.callback
	case "_destroyed":
		return t.r.vm.ToValue(t.destroyed)
	case "_idleTimeout":
		return t.r.vm.ToValue(t.delay)
	case "_repeat":
		if t.repeats {
			return t.r.vm.ToValue(t.delay)
		}
		return goja.Null()
	}
	return t.properties.Get(key)
}

func (t *timeout) Has(key string) bool { return t.Get(key) != nil }

func (t *timeout) Keys() []string {
	return append([]string{"_idleTimeout", "_onTimeout", "_repeat", "_destroyed"}, t.properties.Keys()...)
}

func (t *timeout) Set(key string, value goja.Value) bool {
	switch key {
	case "_onTimeout":
		t.callback = value
		t.fn, _ = goja.AssertFunction(value)
	case "_idleTimeout":
		if value.ToFloat() < 0 {
			t.delay = -1
		}
	case "_repeat":
		t.repeats = value.ToBoolean()
		if t.repeats && t.delay > 0 {
			t.delay = t.r.delayOf(value)
		}
	default:
		return t.properties.Set(key, value)
	}
	return true
}

package uvjs

import (
	"github.com/dop251/goja"

	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/uv"
)

// ToPromise returns a JavaScript promise that settles as p does. The value is converted
// by [goja.Runtime.ToValue], but an empty struct is undefined; an error is converted by
// [Runtime.NewError]. If the runtime ends first, the outcome is dropped.
func ToPromise[T any](r *Runtime, p *uv.Promise[T]) goja.Value {
	r.own("uvjs.ToPromise")
	promise, resolve, reject := r.vm.NewPromise()
	p.OnSettled(func(value T, err error) {
		r.callAndReport(call{fn: func(goja.Value, ...goja.Value) (goja.Value, error) {
			if err != nil {
				return nil, reject(r.NewError(err))
			}
			if _, empty := any(value).(struct{}); empty {
				return nil, resolve(goja.Undefined())
			}
			return nil, resolve(value)
		}})
	})
	return r.vm.ToValue(promise)
}

var awaitProgram = goja.MustCompile(frameFile, `async (value, resolve, reject) => {
	try { resolve(await value) } catch (reason) { reject(reason) }
}`, true)

// FromPromise returns a promise of the loop for what await would make of value, which
// may be a promise, a thenable or anything else. It is rejected with an [*Error], or
// with the cause of the runtime's end if that comes first.
func (r *Runtime) FromPromise(value goja.Value) *uv.Promise[goja.Value] {
	r.own("uvjs.Runtime.FromPromise")
	p, resolver := uv.WithResolvers[goja.Value](r.loop)
	if err := r.ended(); err != nil {
		resolver.Reject(err)
		return p
	}
	waiting := &queue.Element[func(error)]{Value: resolver.Reject}
	r.life.awaited.Push(waiting)
	settle := func(value goja.Value, err error) {
		if !r.life.finished {
			r.life.awaited.Remove(waiting)
			resolver.Settle(value, err)
		}
	}
	resolve := func(value goja.Value) { settle(value, nil) }
	reject := func(reason goja.Value) { settle(nil, r.explain(r.thrown(reason))) }
	err := r.do(func() {
		await := exported(must(r.vm.RunProgram(awaitProgram)))
		await(goja.FunctionCall{Arguments: r.values([]any{value, resolve, reject})})
	})
	if err != nil {
		settle(nil, r.explain(err))
	}
	return p
}

// Await suspends t until value is settled, as [Runtime.FromPromise] describes.
func (r *Runtime) Await(t *uv.Task, value goja.Value) (goja.Value, error) {
	if err := r.check("uvjs.Runtime.Await"); err != nil {
		return nil, err
	}
	p := r.FromPromise(value)
	p.OnSettled(func(goja.Value, error) {}) // if t is refused, a rejection must not end the loop
	return p.Await(t)
}

package uv

import "github.com/go-libuv/libuv/internal/probe"

// Convert gives p another type without the microtask that [Then] costs, so
// that promises of different types can meet in [All] or [Race] with
// JavaScript's timing. The result settles in the same instant as p.
//
// fn should do nothing but convert. It runs in that instant too, unless all who
// waited for the result have given up: then it runs if the result is used again.
func Convert[T, U any](p *Promise[T], fn func(T) U) *Promise[U] {
	l := p.acceptHandler("uv.Convert", fn != nil)
	result, origin := newPromise[U](l), probe.CodeOf(fn)
	c := &conversion{source: &p.promise, convert: func() {
		if p.state() == rejected {
			result.reject(p.rejection().Reason, origin)
		} else {
			result.try(func() { result.settle(fn(p.value), nil, 0) })
		}
	}}
	result.become(pending, &reactionList{loop: l, conversion: c})
	c.attach()
	return result
}

// A conversion settles the result of Convert. It leaves its source when the result's
// last reaction expires, so that a finished race leaves nothing there either, and
// comes back for the next one.
type conversion struct {
	source   *promise
	convert  func()
	reaction *conversionReaction // nil while it is detached
}

// attach and detach do nothing if c is nil.
func (c *conversion) attach() {
	if c != nil && c.reaction == nil {
		c.reaction = &conversionReaction{c.convert}
		c.source.subscribe(c.reaction)
	}
}

func (c *conversion) detach() {
	if c != nil && c.reaction != nil && !c.source.settled() {
		c.reaction.convert, c.reaction = nil, nil
		c.source.dropExpired()
	}
}

type conversionReaction struct{ convert func() }

func (r *conversionReaction) expired() bool { return r.convert == nil }

func (r *conversionReaction) run() {
	if !r.expired() {
		r.convert()
	}
}

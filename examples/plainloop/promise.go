package plainloop

import "github.com/go-libuv/libuv/uv/looptest"

type outcome = looptest.Outcome

type promise struct {
	loop      *loop
	settled   bool
	result    outcome
	reactions []func()

	handled, reported bool
}

func (l *loop) NewPromise(executor func(resolve func(outcome))) looptest.Promise {
	p := &promise{loop: l}
	resolved := false
	executor(func(o outcome) {
		if !resolved {
			resolved = true
			p.resolve(o)
		}
	})
	return p
}

// promiseOf is Promise.resolve, which returns a promise as it is.
func (l *loop) promiseOf(o outcome) *promise {
	if o.Promise != nil {
		return o.Promise.(*promise)
	}
	p := &promise{loop: l}
	p.settle(o)
	return p
}

// resolve settles p, or has it follow another promise.
func (p *promise) resolve(o outcome) {
	switch other, _ := o.Promise.(*promise); other {
	case nil:
		p.settle(o)
	case p:
		p.settle(outcome{Value: string(looptest.TypeError), Thrown: true})
	default:
		p.loop.QueueMicrotask(func() { other.subscribe(p.settle) })
	}
}

func (p *promise) settle(o outcome) {
	p.settled, p.result = true, o
	if o.Thrown && !p.handled {
		p.loop.rejected = append(p.loop.rejected, p)
	}
	for _, reaction := range take(&p.reactions) {
		p.loop.QueueMicrotask(reaction)
	}
}

// subscribe has a microtask call fn with the result.
func (p *promise) subscribe(fn func(outcome)) {
	if p.reported && !p.handled {
		p.loop.handledLate = append(p.loop.handledLate, p)
	}
	p.handled = true
	react := p.loop.bind(func() { fn(p.result) })
	if p.settled {
		p.loop.QueueMicrotask(react)
	} else {
		p.reactions = append(p.reactions, react)
	}
}

func (p *promise) reason() looptest.Reason { return looptest.Reason(p.result.Value) }

// chain returns the promise of what handler makes of p's result.
func (p *promise) chain(handler func(outcome) outcome) *promise {
	next := &promise{loop: p.loop}
	p.subscribe(func(o outcome) { next.resolve(handler(o)) })
	return next
}

func (p *promise) Then(onValue func(string) outcome, onReason func(looptest.Reason) outcome) looptest.Promise {
	return p.chain(func(o outcome) outcome {
		switch {
		case !o.Thrown && onValue != nil:
			return onValue(o.Value)
		case o.Thrown && onReason != nil:
			return onReason(looptest.Reason(o.Value))
		}
		return o // passed on
	})
}

func (p *promise) Finally(fn func() outcome) looptest.Promise {
	return p.chain(func(original outcome) outcome {
		own := fn()
		if own.Thrown {
			return own
		}
		restore := func(string) outcome { return original }
		return outcome{Promise: p.loop.promiseOf(own).Then(restore, nil)}
	})
}

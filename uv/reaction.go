package uv

import "slices"

// A reaction is a job that waits for a promise to settle. Most then run as a
// microtask, and those that trigger names run in that instant.

// An expirable reaction can lose its purpose while it waits. Whoever makes it so
// calls its promise's dropExpired.
type expirable interface{ expired() bool }

// wasHandled takes the place of a promise's only reaction when that expires.
type wasHandled struct{}

func (wasHandled) run() {}

// subscribe has reaction run once p is settled.
func (p *promise) subscribe(reaction job) {
	switch {
	case p.settled():
		p.markHandled()
		p.loop().trigger(reaction)
	case p.record.link == nil || p.record.link == wasHandled{}:
		p.become(p.state(), reaction)
	default:
		list, ok := p.record.link.(*reactionList)
		if !ok {
			list = &reactionList{loop: p.loop()}
			list.add(p.record.link)
			p.become(p.state(), list)
		}
		list.add(reaction)
		list.conversion.attach()
	}
}

// markHandled keeps p's rejection, past or to come, from being reported.
func (p *promise) markHandled() {
	switch {
	case p.state() == rejected:
		p.loop().rejections.markHandled(p.rejection())
	case p.settled():
	case p.record.link == nil:
		p.become(p.state(), wasHandled{})
	default:
		if list, ok := p.record.link.(*reactionList); ok {
			list.handled = true
			list.sweepIfWorthIt()
		}
	}
}

// hasHandler reports whether a promise with these reactions was ever given one.
func hasHandler(reactions job) bool {
	if list, ok := reactions.(*reactionList); ok {
		return list.handled
	}
	return reactions != nil
}

// dropExpired follows the expiry of one of p's reactions. It keeps a long-lived
// promise from piling up every race that it ever lost.
func (p *promise) dropExpired() {
	if p.settled() {
		return
	}
	switch link := p.record.link.(type) {
	case *reactionList:
		link.expired++
		link.sweepIfWorthIt()
	case expirable:
		p.become(p.state(), wasHandled{})
	}
}

// trigger sets off the reactions of a promise that is settled.
func (l *Loop) trigger(reactions job) {
	switch reaction := reactions.(type) {
	case nil:
	case *reactionList, *contextAwait, *conversionReaction, wasHandled:
		reaction.run()
	default:
		l.microtasks.Push(reaction)
	}
}

// A reactionList takes the place of a promise's one reaction when it has more, or
// came from Convert.
type reactionList struct {
	loop       *Loop
	jobs       []job
	inline     [2]job
	expired    int // of the jobs
	handled    bool
	conversion *conversion // which feeds the promise, or nil
}

func (list *reactionList) run() {
	for _, reaction := range list.jobs {
		list.loop.trigger(reaction)
	}
}

func (list *reactionList) add(reaction job) {
	if list.jobs == nil {
		list.jobs = list.inline[:0]
	}
	list.jobs, list.handled = append(list.jobs, reaction), true
}

func (list *reactionList) sweepIfWorthIt() {
	if 2*list.expired < len(list.jobs) {
		return
	}
	jobs := slices.DeleteFunc(list.jobs, func(reaction job) bool {
		e, ok := reaction.(expirable)
		return ok && e.expired()
	})
	if cap(jobs) > len(list.inline) {
		jobs, list.inline = slices.Clone(jobs), [2]job{}
	}
	list.jobs, list.expired = jobs, 0
	if len(jobs) == 0 {
		list.conversion.detach()
	}
}

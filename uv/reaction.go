package uv

import "slices"

// subscribe has reaction run as a microtask once p is settled.
func (p *promise) subscribe(reaction job) {
	switch {
	case p.settled():
		p.markHandled()
		p.loop().trigger(reaction)
	case p.ties.link == nil:
		p.become(p.state(), reaction)
	default:
		list, ok := p.ties.link.(*reactionList)
		if !ok {
			list = &reactionList{loop: p.loop()}
			list.jobs = append(list.inline[:0], p.ties.link)
			p.become(p.state(), list)
		}
		list.add(reaction)
	}
}

func (p *promise) markHandled() {
	if p.state() == rejected {
		p.loop().rejections.markHandled(p.rejection())
	}
}

// trigger sets off the reactions of a promise that is settled.
func (l *Loop) trigger(reactions job) {
	switch reaction := reactions.(type) {
	case nil:
	case *reactionList, instantReaction:
		reaction.run()
	default:
		l.microtasks.Push(reaction)
	}
}

// An instantReaction runs as its promise settles, and not as a microtask.
type instantReaction func()

func (fn instantReaction) run() { fn() }

// A reactionList takes the place of a promise's one reaction when it has more.
type reactionList struct {
	loop   *Loop
	jobs   []job
	inline [2]job
}

func (list *reactionList) run() {
	for _, reaction := range list.jobs {
		list.loop.trigger(reaction)
	}
}

// An expirable reaction can lose its purpose while it waits. Dropping those
// keeps a long-lived promise from piling up every race that it ever lost.
type expirable interface{ expired() bool }

func (list *reactionList) add(reaction job) {
	if len(list.jobs) == cap(list.jobs) {
		list.jobs = slices.DeleteFunc(list.jobs, func(old job) bool {
			e, ok := old.(expirable)
			return ok && e.expired()
		})
		list.jobs = slices.Grow(list.jobs, len(list.jobs)) // so that sweeps stay rare
	}
	list.jobs = append(list.jobs, reaction)
}

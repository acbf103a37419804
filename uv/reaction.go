package uv

import "slices"

// subscribe has reaction run as a microtask once p is settled.
func (p *promise) subscribe(reaction job) {
	switch {
	case p.settled():
		p.markHandled()
		p.loop.trigger(reaction)
	case p.reactions == nil:
		p.reactions = reaction
	default:
		list, ok := p.reactions.(*reactionList)
		if !ok {
			list = new(reactionList)
			list.jobs = append(list.inline[:0], p.reactions)
			p.reactions = list
		}
		list.add(reaction)
	}
}

func (p *promise) markHandled() {
	if p.rejection != nil {
		p.loop.rejections.markHandled(p.rejection)
	}
}

func (p *promise) react() {
	switch reactions := p.reactions.(type) {
	case nil:
	case *reactionList:
		for _, reaction := range reactions.jobs {
			p.loop.trigger(reaction)
		}
	default:
		p.loop.trigger(reactions)
	}
	p.reactions = nil
}

// An instantReaction runs as its promise settles, and not as a microtask.
type instantReaction func()

func (fn instantReaction) run() { fn() }

func (l *Loop) trigger(reaction job) {
	if instant, ok := reaction.(instantReaction); ok {
		instant()
	} else {
		l.microtasks.Push(reaction)
	}
}

// A reactionList takes the place of a promise's one reaction when it has more.
type reactionList struct {
	job    // never called: react takes the list apart
	jobs   []job
	inline [3]job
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

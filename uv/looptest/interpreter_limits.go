package looptest

import (
	"sync"
	"sync/atomic"
)

// The limits on what a scenario builds as it runs. One that passes a limit ends
// with a [*MalformedError].
const (
	// MaxSteps is how many more ops a scenario may run than it has. Each round of a
	// repeat, and each input of a combinator, counts as an op.
	MaxSteps = 1_000_000
	// MaxPending is how many tasks, requests and posts may be unfinished at once.
	MaxPending = 50_000
	// MaxValueBytes is the size of all the lists that combinators may build.
	MaxValueBytes = 64 << 20
	// MaxTraceBytes is the size of the longest trace.
	MaxTraceBytes = 64 << 20
)

// A budget is what a scenario has left of a limit.
type budget struct {
	left    atomic.Int64
	limit   int
	problem string // with %d for the limit
}

func (b *budget) start(limit int, problem string) {
	b.limit, b.problem = limit, problem
	b.refund(limit)
}

func (b *budget) spend(amount int, place Place) {
	if b.left.Add(-int64(amount)) < 0 {
		panic(abort{malformed(place, b.problem, b.limit)})
	}
}

func (b *budget) refund(amount int) { b.left.Add(int64(amount)) }

type limits struct {
	steps, pending, values, trace budget

	sizes sync.Mutex // guards every valueSize
}

func (l *limits) start(s *Scenario) {
	l.steps.start(MaxSteps, "the scenario repeats too much: the limit is %d ops more than it has")
	for _, o := range flatten(s.main) {
		l.steps.refund(1 + len(o.of))
	}
	l.pending.start(MaxPending, "too many tasks, requests and posts are unfinished: the limit is %d at once")
	l.values.start(MaxValueBytes, "the values of the scenario's combinators grow too large: the limit is %d bytes in all")
	l.trace.start(MaxTraceBytes, "the trace grows too long: the limit is %d bytes")
}

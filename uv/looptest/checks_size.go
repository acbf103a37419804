package looptest

// largeCount is above any likely size of a batch or a buffer.
const largeCount = 20_000

var sizeChecks = []checkCase{
	{"many-ticks", "A checkpoint runs all ticks, in order, however many there are.", func(t *checkRun) {
		requireUnbroken(t, tickKind, largeCount, microtaskKind)
	}},

	{"many-microtasks", "A checkpoint runs all microtasks, in order, however many there are.", func(t *checkRun) {
		requireUnbroken(t, microtaskKind, largeCount, tickKind)
	}},

	{"many-promise-handlers", "A checkpoint runs all promise handlers, in order, however many there are.", func(t *checkRun) {
		requireUnbroken(t, thenKind, largeCount, tickKind)
	}},

	{"many-immediates", "The check phase runs its whole batch, in order, however large it is.", func(t *checkRun) {
		requireUnbroken(t, immediateKind, largeCount)
	}},

	{"many-timers", "The timers phase runs all that are due, in order, however many there are.", func(t *checkRun) {
		requireUnbroken(t, timerKind, 6000) // fewer, since a simple loop sorts them
	}},

	{"many-closes", "The close phase runs all close callbacks, however many there are.", func(t *checkRun) {
		const count = 3000 // each may cost a descriptor
		ran := 0
		for range count {
			t.close(func() {
				if ran == 0 {
					t.interrupt(func(k callbackKind) {
						t.require(ran == count, "%s ran after %d of %d close callbacks", k.name, ran, count)
					})
				}
				ran++
			})
		}
		t.atEnd = func() { t.require(ran == count, "%d of %d close callbacks ran", ran, count) }
	}},

	{"queues-grow-while-they-run", "A queue keeps its order when its own callbacks make it longer.", func(t *checkRun) {
		kinds := t.supported(queueKinds, []callbackKind{immediateKind})
		if len(kinds) == 0 {
			feature[Microtasks](t.in.loop) // ends the run as unsupported
		}
		oneByOne(kinds, t.requireGrowthInOrder)
	}},

	{"long-chain-of-ticks", "Ticks that queue ticks hold up the loop for as long as they go on.", func(t *checkRun) {
		requireUnbrokenChain(t, []callbackKind{tickKind}, microtaskKind)
	}},

	{"long-chain-of-microtasks", "Microtasks that queue microtasks hold up the loop for as long as they go on.", func(t *checkRun) {
		requireUnbrokenChain(t, []callbackKind{microtaskKind}, tickKind)
	}},

	{"long-chain-of-ticks-and-microtasks", "A checkpoint goes round for as long as microtasks queue ticks.", func(t *checkRun) {
		requireUnbrokenChain(t, []callbackKind{tickKind, microtaskKind})
	}},
}

// interrupt gives the loop other things to do, each of which calls fn: a timer
// that is due, an immediate, and one of each other kind.
func (t *checkRun) interrupt(fn func(callbackKind), others ...callbackKind) {
	for _, k := range t.supported([]callbackKind{timerKind, immediateKind}, others) {
		k.schedule(t, func() { fn(k) })
	}
	t.block(3 * ms)
}

// A sequence counts callbacks that must run in order, with nothing between them.
type sequence struct {
	t         *checkRun
	others    []callbackKind
	ran, size int
}

func newSequence(t *checkRun, size int, others []callbackKind) *sequence {
	s := &sequence{t: t, others: others, size: size}
	t.atEnd = func() { t.require(s.ran == size, "%d of %d callbacks ran", s.ran, size) }
	return s
}

// step is called by callback number i, counting from 0.
func (s *sequence) step(i int) {
	s.t.require(i == s.ran, "callback %d ran in place of callback %d", i+1, s.ran+1)
	s.ran++
	if i == 0 {
		s.t.interrupt(func(k callbackKind) {
			s.t.require(s.ran == s.size, "%s ran after %d of %d callbacks", k.name, s.ran, s.size)
		}, s.others...)
	}
}

func requireUnbroken(t *checkRun, k callbackKind, size int, others ...callbackKind) {
	s := newSequence(t, size, others)
	for i := range size {
		k.schedule(t, func() { s.step(i) })
	}
	t.block(3 * ms) // timers are then due
}

// requireUnbrokenChain has each callback ask for the next, from the kinds in turn.
func requireUnbrokenChain(t *checkRun, kinds []callbackKind, others ...callbackKind) {
	s := newSequence(t, largeCount, others)
	var schedule func(i int)
	schedule = func(i int) {
		kinds[i%len(kinds)].schedule(t, func() {
			s.step(i)
			if i+1 < largeCount {
				schedule(i + 1)
			}
		})
	}
	schedule(0)
}

// requireGrowthInOrder has each callback ask for two more, so that a ring buffer
// must grow after it has wrapped round. It calls next from the last.
func (t *checkRun) requireGrowthInOrder(k callbackKind, next func()) {
	const size = 3000
	asked, ran := 0, 0
	var ask func()
	ask = func() {
		if asked == size {
			return
		}
		asked++
		number := asked
		k.schedule(t, func() {
			ran++
			t.require(number == ran, "%s with the number %d ran in place of number %d", k.name, number, ran)
			ask()
			ask()
			if ran == size {
				next()
			}
		})
	}
	t.atEnd = func() { t.require(ran == size, "%d of %d callbacks ran", ran, size) }
	ask()
}

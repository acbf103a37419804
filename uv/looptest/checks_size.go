package looptest

// many is above any likely size of a batch or a buffer.
const many = 20_000

var sizeChecks = []checkCase{
	{"many-ticks", "A checkpoint runs all ticks, in order, however many there are.", func(t *trial) {
		requireOneRun(t, tickKind, many, microtaskKind)
	}},

	{"many-microtasks", "A checkpoint runs all microtasks, in order, however many there are.", func(t *trial) {
		requireOneRun(t, microtaskKind, many, tickKind)
	}},

	{"many-promise-handlers", "A checkpoint runs all promise handlers, in order, however many there are.", func(t *trial) {
		requireOneRun(t, thenKind, many, tickKind)
	}},

	{"many-immediates", "The check phase runs its whole batch, in order, however large it is.", func(t *trial) {
		requireOneRun(t, immediateKind, many)
	}},

	{"many-timers", "The timers phase runs all that are due, in order, however many there are.", func(t *trial) {
		requireOneRun(t, timerKind, 6000) // fewer, since a simple loop sorts them
	}},

	{"many-closes", "The close phase runs all close callbacks, however many there are.", func(t *trial) {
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

	{"long-chain-of-ticks", "Ticks that queue ticks hold up the loop for as long as they go on.", func(t *trial) {
		requireOneChain(t, []callbackKind{tickKind}, microtaskKind)
	}},

	{"long-chain-of-microtasks", "Microtasks that queue microtasks hold up the loop for as long as they go on.", func(t *trial) {
		requireOneChain(t, []callbackKind{microtaskKind}, tickKind)
	}},

	{"long-chain-of-ticks-and-microtasks", "A checkpoint goes round for as long as microtasks queue ticks.", func(t *trial) {
		requireOneChain(t, []callbackKind{tickKind, microtaskKind})
	}},
}

// interrupt gives the loop other things to do, each of which calls fn: a timer
// that is due, an immediate, and one of each rival.
func (t *trial) interrupt(fn func(callbackKind), rivals ...callbackKind) {
	for _, k := range t.offered([]callbackKind{timerKind, immediateKind}, rivals) {
		k.ask(t, func() { fn(k) })
	}
	t.block(3 * ms)
}

// A run counts callbacks that nothing else may come between.
type run struct {
	t         *trial
	rivals    []callbackKind
	ran, size int
}

func newRun(t *trial, size int, rivals []callbackKind) *run {
	r := &run{t: t, rivals: rivals, size: size}
	t.atEnd = func() { t.require(r.ran == size, "%d of %d callbacks ran", r.ran, size) }
	return r
}

// step is called by callback number i, counting from 0.
func (r *run) step(i int) {
	r.t.require(i == r.ran, "callback %d ran in place of callback %d", i+1, r.ran+1)
	r.ran++
	if i == 0 {
		r.t.interrupt(func(k callbackKind) {
			r.t.require(r.ran == r.size, "%s ran after %d of %d callbacks", k.name, r.ran, r.size)
		}, r.rivals...)
	}
}

func requireOneRun(t *trial, k callbackKind, size int, rivals ...callbackKind) {
	r := newRun(t, size, rivals)
	for i := range size {
		k.ask(t, func() { r.step(i) })
	}
	t.block(3 * ms) // timers are then due
}

// requireOneChain has each callback ask for the next, from the kinds in turn.
func requireOneChain(t *trial, kinds []callbackKind, rivals ...callbackKind) {
	r := newRun(t, many, rivals)
	var ask func(i int)
	ask = func(i int) {
		kinds[i%len(kinds)].ask(t, func() {
			r.step(i)
			if i+1 < many {
				ask(i + 1)
			}
		})
	}
	ask(0)
}

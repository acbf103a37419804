package plainloop

import "github.com/go-libuv/libuv/uv/looptest"

func (l *loop) All(inputs []looptest.Promise) looptest.Promise {
	return l.gather(inputs, func(o outcome) (string, bool) { return o.Value, !o.Thrown }, listed)
}

func (l *loop) AllSettled(inputs []looptest.Promise) looptest.Promise {
	return l.gather(inputs, func(o outcome) (string, bool) { return o.String(), true }, listed)
}

func (l *loop) Any(inputs []looptest.Promise) looptest.Promise {
	return l.gather(inputs, func(o outcome) (string, bool) { return o.Value, o.Thrown }, aggregated)
}

func (l *loop) Race(inputs []looptest.Promise) looptest.Promise {
	return l.NewPromise(func(resolve func(outcome)) {
		for _, input := range inputs {
			input.(*promise).subscribe(resolve)
		}
	})
}

func listed(values []string) outcome { return outcome{Value: looptest.List(values)} }

func aggregated(reasons []string) outcome {
	return outcome{Value: string(looptest.Aggregate(reasons)), Thrown: true}
}

// gather settles as the first input that keep turns down, or else with what
// finish makes of all that it kept.
func (l *loop) gather(inputs []looptest.Promise, keep func(outcome) (string, bool), finish func([]string) outcome) looptest.Promise {
	return l.NewPromise(func(resolve func(outcome)) {
		kept, missing := make([]string, len(inputs)), len(inputs)
		if missing == 0 {
			resolve(finish(nil))
		}
		for i, input := range inputs {
			input.(*promise).subscribe(func(o outcome) {
				text, ok := keep(o)
				if !ok {
					resolve(o)
					return
				}
				kept[i] = text
				missing--
				if missing == 0 {
					resolve(finish(kept))
				}
			})
		}
	})
}

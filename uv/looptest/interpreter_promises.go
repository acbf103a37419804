package looptest

// makePromise runs an op whose result is a promise.
func (in *interpreter) makePromise(o *op) Promise {
	switch o.name {
	case "promise":
		return need[Promises](in.loop, o).NewPromise(func(resolve func(Outcome)) {
			in.resolvers.bind(o.id, resolve)
			if outcome := in.run(o.do, undefined, nil); outcome.Thrown {
				resolve(outcome)
			}
		})
	case "then":
		return in.promises.lookup(o.on, o).Then(handler[string](in, o.do), handler[Reason](in, o.catch))
	case "finally":
		return in.promises.lookup(o.on, o).Finally(func() Outcome { return in.run(o.do, undefined, nil) })
	case "async":
		return need[Tasks](in.loop, o).Async(func(await func(Promise) Outcome) Outcome {
			return in.run(o.do, undefined, await)
		})
	}
	promises := make([]Promise, len(o.of))
	for i, id := range o.of {
		promises[i] = in.promises.lookup(id, o)
	}
	return combinators[o.name](need[Combinators](in.loop, o), promises)
}

var combinators = map[string]func(Combinators, []Promise) Promise{
	"all":        Combinators.All,
	"allSettled": Combinators.AllSettled,
	"race":       Combinators.Race,
	"any":        Combinators.Any,
}

func handler[T string | Reason](in *interpreter, list []*op) func(T) Outcome {
	if list == nil {
		return nil
	}
	return func(value T) Outcome { return in.run(list, string(value), nil) }
}

// operand is what a resolve or a return gives.
func (in *interpreter) operand(o *op) Outcome {
	if o.promise != "" {
		return Outcome{Promise: in.promises.lookup(o.promise, o)}
	}
	return Outcome{Value: o.value}
}

// awaitable is what an await waits for.
func (in *interpreter) awaitable(o *op) Promise {
	if o.promise != "" {
		return in.promises.lookup(o.promise, o)
	}
	return need[Promises](in.loop, o).NewPromise(func(resolve func(Outcome)) {
		if o.sleeps {
			in.loop.SetTimeout(duration(o.ms), func() { in.guard(func() { resolve(Outcome{Value: undefined}) }) })
		} else {
			resolve(Outcome{Value: o.value})
		}
	})
}

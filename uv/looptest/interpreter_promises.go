package looptest

// A sized is a promise, or its resolver, with the size of its value.
type sized[T any] struct {
	value T
	size  *valueSize
}

// makePromise runs an op whose result is a promise.
func (in *interpreter) makePromise(o *op, size *valueSize) Promise {
	resultFrame := frame{value: undefined, result: size}
	switch o.name {
	case "promise":
		return need[Promises](in.loop, o).NewPromise(func(resolve func(Outcome)) {
			in.resolvers.bind(o.id, sized[func(Outcome)]{resolve, size})
			outcome := in.run(o.do, resultFrame)
			if outcome.Thrown {
				resolve(outcome)
			}
		})
	case "then":
		return in.follow(size, o.on, o).Then(handler[string](in, o.do, size), handler[Reason](in, o.catch, size))
	case "finally":
		return in.follow(size, o.on, o).Finally(func() Outcome { return in.run(o.do, resultFrame) })
	case "async":
		in.pending.spend(1, o.place)
		return need[Tasks](in.loop, o).Async(func(await func(Promise) Outcome) Outcome {
			defer in.pending.refund(1)
			resultFrame.await = await
			return in.run(o.do, resultFrame)
		})
	}
	if o.name != "race" {
		size.list = o
	}
	promises := make([]Promise, len(o.of))
	for i, id := range o.of {
		promises[i] = in.follow(size, id, o)
	}
	return combinators[o.name](need[Combinators](in.loop, o), promises)
}

var combinators = map[string]func(Combinators, []Promise) Promise{
	"all":        Combinators.All,
	"allSettled": Combinators.AllSettled,
	"race":       Combinators.Race,
	"any":        Combinators.Any,
}

// follow returns the promise of an id, whose outcome another promise may take.
func (in *interpreter) follow(dependent *valueSize, id string, o *op) Promise {
	source := in.promises.lookup(id, o)
	in.mayFollow(dependent, source.size)
	return source.value
}

func handler[T string | Reason](in *interpreter, list []*op, result *valueSize) func(T) Outcome {
	if list == nil {
		return nil
	}
	return func(value T) Outcome { return in.run(list, frame{value: string(value), result: result}) }
}

// operand is what a resolve, a reject, a return or a throw gives to a promise.
func (in *interpreter) operand(o *op, result *valueSize) Outcome {
	if o.promise != "" {
		return Outcome{Promise: in.follow(result, o.promise, o)}
	}
	outcome := Outcome{Value: o.value}
	if o.name == "reject" || o.name == "throw" {
		outcome = Outcome{Value: o.reason, Thrown: true}
	}
	in.mayHold(result, outcome.Value)
	return outcome
}

// awaitable is what an await waits for.
func (in *interpreter) awaitable(o *op, task *valueSize) Promise {
	if o.promise != "" {
		return in.follow(task, o.promise, o)
	}
	return need[Promises](in.loop, o).NewPromise(func(resolve func(Outcome)) {
		if o.sleeps {
			in.loop.SetTimeout(duration(o.ms), func() { in.guard(func() { resolve(Outcome{Value: undefined}) }) })
		} else {
			resolve(Outcome{Value: o.value})
		}
	})
}

package looptest

// A valueSize is the most bytes that a promise's value or reason can have. The
// loop under test builds the values out of the interpreter's sight, so their
// sizes are worked out beforehand, from which promise can pass its outcome to which.
type valueSize struct {
	bytes      int
	list       *op          // the combinator, if the value lists those of its inputs
	dependents []*valueSize // of the promises that can take or list this value
	growing    bool         // while propagate is inside it, so that a cycle of promises ends
}

// elementBytes is the most that a list adds to each of its elements.
const elementBytes = len("aggregate[],")

// mayHold notes that a promise can settle with a text. size is nil in a callback
// that decides no promise.
func (l *limits) mayHold(size *valueSize, text string) {
	if size != nil {
		l.mayFollow(size, &valueSize{bytes: len(text)})
	}
}

// mayFollow notes that a promise can take, or list, the outcome of another.
func (l *limits) mayFollow(dependent, source *valueSize) {
	l.sizes.Lock()
	defer l.sizes.Unlock()
	source.dependents = append(source.dependents, dependent)
	l.propagate(source, dependent, source.bytes+elementBytes)
}

// propagate raises the size of a dependent, and of its own dependents, after its source has grown.
func (l *limits) propagate(source, dependent *valueSize, growth int) {
	if dependent.list == nil {
		growth = source.bytes - dependent.bytes
	}
	if growth <= 0 || dependent.growing {
		return
	}
	if dependent.list != nil {
		l.values.spend(growth, dependent.list.place)
	}
	dependent.bytes += growth
	dependent.growing = true
	for _, next := range dependent.dependents {
		l.propagate(dependent, next, growth)
	}
	dependent.growing = false
}

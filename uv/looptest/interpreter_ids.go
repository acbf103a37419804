package looptest

import "sync"

// A table maps ids to values. A wrong loop may run callbacks on two goroutines at once,
// and with a plain map that would end the process.
type table[T any] struct{ byID sync.Map }

func (t *table[T]) bind(id string, value T) { t.byID.Store(id, value) }

func (t *table[T]) get(id string) (T, bool) {
	stored, bound := t.byID.Load(id)
	value, _ := stored.(T)
	return value, bound
}

func (t *table[T]) lookup(id string, o *op) T {
	value, bound := t.get(id)
	if !bound {
		panic(abort{malformed(o.place, "id %q is used before its op has run", id)})
	}
	return value
}

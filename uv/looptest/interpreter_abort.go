package looptest

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
)

// abort is the panic that ends an op which cannot be carried out.
type abort struct{ err error }

// contain ends the run with a recovered panic, if there is one. A scenario's own
// throws do not pass here, so any but an abort comes from the loop under test,
// perhaps on a goroutine where nothing else would recover it.
func (in *interpreter) contain(recovered any) {
	switch value := recovered.(type) {
	case nil:
	case abort:
		in.end(value.err)
	default:
		in.end(panicError(value))
	}
}

func (in *interpreter) end(verdict error) {
	in.cancel(verdict)
	if endObservation, ok := in.ctx.Value(verdictKey{}).(context.CancelCauseFunc); ok {
		endObservation(verdict)
	}
}

// guard calls into the loop from outside any list of ops.
func (in *interpreter) guard(fn func()) {
	defer func() { in.contain(recover()) }()
	fn()
}

// need returns an optional interface of the loop or of one of its values.
func need[T any](of any, o *op) T {
	feature, ok := of.(T)
	if !ok {
		name := reflect.TypeFor[T]().Name()
		panic(abort{fmt.Errorf("%v: %s needs looptest.%s: %w", o.place, o.name, name, errors.ErrUnsupported)})
	}
	return feature
}

func check(err error, o *op) {
	if err != nil {
		panic(abort{fmt.Errorf("%v: %s: %w", o.place, o.name, err)})
	}
}

// A table binds ids. A wrong loop may run callbacks on two goroutines at once,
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

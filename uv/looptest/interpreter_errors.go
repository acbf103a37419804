package looptest

import (
	"context"
	"errors"
	"fmt"
	"reflect"
)

// abort is the panic that ends an op which cannot be carried out.
type abort struct{ err error }

// endOnPanic ends the run with a recovered panic, if there is one. A scenario's own
// throws do not reach it. So a panic that is not an abort comes from the loop under
// test, perhaps on a goroutine where nothing else would recover it.
func (in *interpreter) endOnPanic(recovered any) {
	switch value := recovered.(type) {
	case nil:
	case abort:
		in.end(value.err)
	default:
		in.end(panicError(value))
	}
}

func (in *interpreter) end(err error) {
	in.cancel(err)
	if endObservation, ok := in.ctx.Value(endObservationKey{}).(context.CancelCauseFunc); ok {
		endObservation(err)
	}
}

// guard calls into the loop from outside any list of ops.
func (in *interpreter) guard(fn func()) {
	defer func() { in.endOnPanic(recover()) }()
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

package core

import (
	"fmt"
	"runtime/debug"
	"strings"
)

// PanicError is a recovered panic.
type PanicError struct {
	Value any    // what was passed to panic
	Stack []byte // the stack at that moment

	later []*PanicError // raised before the same uv_run could return
}

// Error returns the value and the stack.
func (e *PanicError) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "panic: %v\n\n%s", e.Value, e.Stack)
	for _, later := range e.later {
		fmt.Fprintf(&text, "\nand then %v", later)
	}
	return text.String()
}

// Unwrap returns the value if it is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// Try calls fn and returns its panic, if any.
func Try(fn func()) (failure *PanicError) {
	TryInto(&failure, fn)
	return failure
}

// TryInto is [Try] for a caller that must also learn of a panic raised while
// fn is unwound by Goexit, after which nothing returns.
func TryInto(failure **PanicError, fn func()) {
	returned := false
	defer catch(&returned, failure)
	fn()
	returned = true
}

// catch recovers a panic into failure, unless the function has returned. It must be deferred
// directly.
func catch(returned *bool, failure **PanicError) {
	if *returned {
		return
	}
	if value := recover(); value != nil {
		*failure = &PanicError{Value: value, Stack: debug.Stack()}
	}
}

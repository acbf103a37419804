package core

import (
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/petermattis/goid"
)

// CheckGoroutineIDs compares package goid, which reads the runtime's memory, with what the
// runtime itself says. The owner check would be worthless if they differed.
var CheckGoroutineIDs = sync.OnceValue(func() error {
	stack := make([]byte, 64)
	var id int64
	_, err := fmt.Sscanf(string(stack[:runtime.Stack(stack, false)]), "goroutine %d", &id)
	if err != nil || id != goid.Get() {
		return fmt.Errorf("%w: github.com/petermattis/goid does not know %s; update it with go get",
			errors.ErrUnsupported, runtime.Version())
	}
	return nil
})

package main

import (
	"iter"
	"runtime"

	"github.com/go-libuv/libuv/uv"
)

// handOff is an await built from a goroutine and two channels. A loop has to be
// locked to its thread, which is what makes that slow.
func handOff(n int, locked bool) {
	if locked {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
	}
	resume, suspend := make(chan struct{}), make(chan struct{})
	go func() {
		for range resume {
			suspend <- struct{}{}
		}
	}()
	for range n {
		resume <- struct{}{}
		<-suspend
	}
	close(resume)
}

// callCoroutine is the least that Go needs for an async call: a switch to a
// coroutine that exists already, one back, and an allocation for the outcome.
func callCoroutine(n int) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	call, stop := iter.Pull(func(yield func(*uv.Result[int]) bool) {
		for outcome := new(uv.Result[int]); yield(outcome); {
			outcome = &uv.Result[int]{Value: outcome.Value + 1}
		}
	})
	defer stop()
	for range n {
		call()
	}
}

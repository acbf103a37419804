package uv

import (
	"path"
	"runtime"
	"slices"

	"github.com/go-libuv/libuv/internal/probe"
)

// Where a promise came from, for the report of a rejection that nobody handled.

// callerOfCaller returns the call of the function that calls it.
func callerOfCaller() probe.Code {
	var stack [1]uintptr
	if runtime.Callers(3, stack[:]) == 0 {
		return 0
	}
	return callBefore(stack[0])
}

func callBefore(returnAddress uintptr) probe.Code { return probe.Code(returnAddress - 1) }

func callers() []uintptr {
	var stack [12]uintptr
	return slices.Clone(stack[:runtime.Callers(3, stack[:])])
}

// originOf picks the innermost call in users' code or, failing that, outside this
// package. It returns zero if there is none within the present callback.
func originOf(stack []uintptr) (origin probe.Code) {
	here := path.Dir(probe.CodeOf(callBefore).Place().File)
	for _, returnAddress := range stack {
		call := callBefore(returnAddress)
		switch place := call.Place(); {
		case place.Function == "runtime.cgocallbackg1":
			return origin
		case place.IsUsers():
			return call
		case origin == 0 && path.Dir(path.Dir(place.File)) == here:
			origin = call
		}
	}
	return origin
}

// origin returns where p came from, if it is rejected and that is known.
func (p *promise) origin() probe.Code {
	if p.state() != rejected {
		return 0
	}
	return p.rejection().madeIn()
}

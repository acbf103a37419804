package coro

import "unsafe"

// Labels are a goroutine's profiler labels, which a new goroutine inherits and a
// reused coroutine would not. Package pprof has no way to read them, but the runtime
// has promised to keep these two functions (go.dev/issue/67401).
type Labels struct{ set unsafe.Pointer }

// CurrentLabels returns the labels of the calling goroutine.
func CurrentLabels() Labels { return Labels{getProfLabel()} }

// Set gives the labels to the calling goroutine.
func (l Labels) Set() {
	if l.set != getProfLabel() {
		setProfLabel(l.set)
	}
}

//go:linkname getProfLabel runtime/pprof.runtime_getProfLabel
func getProfLabel() unsafe.Pointer

//go:linkname setProfLabel runtime/pprof.runtime_setProfLabel
func setProfLabel(labels unsafe.Pointer)

package main

import "github.com/go-libuv/libuv/uv"

// These match node.js and c/peer.c.
const warmUpSize, poolRequests = 100_000, 48

// A topic is one part of the report. Node's side of it is a file in node/, whose
// workloads have the same names. No two topics may use one name.
type topic struct {
	workloads map[string]workload
	fixtures  map[string]fixture // by workload
	sections  []section
}

// A workload performs n operations on the loop and then calls done.
type workload func(l *uv.Loop, n int, done func())

// A fixture fills the empty folder that a contender is about to run in. It is not timed.
type fixture func(dir string, size, rounds int)

// A section measures something and prints it. Most are a [table].
type section interface{ print() }

// topicOf returns the topic that has a workload for go-libuv's loop, if any does.
func topicOf(name string) topic {
	for _, t := range topics {
		if t.workloads[name] != nil {
			return t
		}
	}
	return topic{}
}

func countdown(n int, done func()) (step func()) {
	return func() {
		n--
		if n == 0 {
			done()
		}
	}
}

// inFlight starts n operations, at most width at a time.
func inFlight(width, n int, done func(), start func(step func())) {
	width = min(width, n)
	var step func()
	step = func() {
		n--
		if n >= width {
			start(step)
		} else if n == 0 {
			done()
		}
	}
	for range width {
		start(step)
	}
}

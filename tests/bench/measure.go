package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja_nodejs/eventloop"

	"github.com/go-libuv/libuv/uv"
)

// A contender is one implementation of the workloads.
type contender string

const (
	ours           contender = "go-libuv"
	node           contender = "Node"
	gojaLoop       contender = "goja_nodejs"
	channels       contender = "channels"
	lockedChannels contender = "channels, locked thread"
)

// A sample is the cost of one operation.
type sample struct{ Nanoseconds, Allocations float64 }

// sampleOf measures a workload in a process of its own.
func sampleOf(who contender, name string, size, rounds int) (s sample) {
	args := []string{name, strconv.Itoa(size), strconv.Itoa(rounds)}
	program, args := must(os.Executable()), append([]string{"-child", string(who)}, args...)
	if who == node {
		program, args = *nodePath, append([]string{"node.js"}, args[2:]...)
	}
	command := exec.CommandContext(context.Background(), program, args...)
	command.Stderr = os.Stderr
	check(json.Unmarshal(must(command.Output()), &s))
	return s
}

// measure is the child's side of sampleOf.
func measure(who contender, name string, size, rounds int) sample {
	round := roundOf(who, name)
	round(min(size, warmUpSize))
	startTime, startAllocations := usage()
	for range rounds {
		round(size)
	}
	endTime, endAllocations := usage()
	operations := float64(size * rounds)
	return sample{float64(endTime-startTime) / operations, float64(endAllocations-startAllocations) / operations}
}

func roundOf(who contender, name string) func(size int) {
	finished := make(chan struct{}, 1)
	done := func() { finished <- struct{}{} }
	switch who {
	case ours:
		l := must(uv.Start())
		go func() { check(l.Wait()) }()
		return func(size int) {
			check(l.Post(func() { ourWorkloads[name](l, size, done) }))
			<-finished
		}
	case gojaLoop:
		l := eventloop.NewEventLoop()
		l.Start()
		return func(size int) {
			l.RunOnLoop(func(*goja.Runtime) { gojaWorkloads[name](l, size, done) })
			<-finished
		}
	default:
		return func(size int) { handOff(size, who == lockedChannels) }
	}
}

// usage counts every thread, the garbage collector's included.
func usage() (cpu time.Duration, allocations uint64) {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	var process syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &process))
	return time.Duration(process.Utime.Nano() + process.Stime.Nano()), memory.Mallocs
}

package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja_nodejs/eventloop"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/uv"
)

// A contender is one implementation of the workloads.
type contender string

const (
	ours           contender = "go-libuv"
	thin           contender = "thin layer"
	plainC         contender = "C"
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
	program := must(os.Executable())
	switch who {
	case node:
		program, args = *nodePath, append([]string{"node.js"}, args...)
	case plainC:
		program = cProgram()
	default:
		args = append([]string{"-child", string(who)}, args...)
	}
	command := exec.CommandContext(context.Background(), program, args...)
	command.Stderr = os.Stderr
	check(json.Unmarshal(must(command.Output()), &s))
	return s
}

// cProgram compiles c/peer.c against the libuv that this program uses.
var cProgram = sync.OnceValue(func() string {
	const program = "../../.cache/bench-peer"
	check(os.MkdirAll(filepath.Dir(program), 0o700))
	compile := exec.CommandContext(context.Background(), "sh", "-c",
		`${CC:-cc} -O2 -o "$0" c/peer.c $(pkg-config --cflags --libs libuv) $CGO_LDFLAGS`, program)
	compile.Stderr = os.Stderr
	check(compile.Run())
	return program
})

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
	case thin:
		loop := must(libuv.NewLoop())
		return func(size int) {
			thinWorkloads[name](loop, size)
			must(loop.Run(libuv.RunDefault))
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

package main

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"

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
	bareCoroutine  contender = "iter.Pull"
	channels       contender = "channels"
	lockedChannels contender = "channels, locked thread"
)

// A sample is the cost of one operation.
type sample struct {
	Nanoseconds, Allocations float64
	Ways                     int // that Node has to do it, such as callbacks and promises
}

// sampleOf measures a workload. Node gets the fastest of its ways.
func sampleOf(who contender, name string, size, rounds int) sample {
	switch who {
	case node:
		script := must(filepath.Abs("node.js"))
		best := sample{Nanoseconds: math.Inf(1), Ways: 1}
		for way := 0; way < best.Ways; way++ {
			if s := sampleProcess(name, size, rounds, *nodePath, script, strconv.Itoa(way)); s.Nanoseconds < best.Nanoseconds {
				best = s
			}
		}
		return best
	case plainC:
		return sampleProcess(name, size, rounds, cProgram())
	case gojaLoop, scriptHost, scriptEventLoop:
		return sampleProcess(name, size, rounds, must(os.Executable()), "-child", string(who))
	}
	return sampleProcess(name, size, rounds, withoutGoja(), "-child", string(who))
}

// withoutGoja is this program for the contenders that run no scripts. The collector would
// scan the engine's tables in each of their cycles.
var withoutGoja = sync.OnceValue(func() string { return build("bench-nogoja", `go build -tags nogoja -o "$0" .`) })

// sampleProcess runs a contender in a process and a folder of its own.
func sampleProcess(name string, size, rounds int, program string, args ...string) (s sample) {
	program = must(filepath.Abs(must(exec.LookPath(program))))
	command := exec.CommandContext(context.Background(), program, append(args, name, strconv.Itoa(size), strconv.Itoa(rounds))...)
	command.Dir, command.Stderr = must(os.MkdirTemp("", "bench")), os.Stderr
	if prepare := topicOf(name).fixtures[name]; prepare != nil {
		prepare(command.Dir, size, rounds)
	}
	output, err := command.Output()
	check(errors.Join(err, os.RemoveAll(command.Dir)))
	check(json.Unmarshal(output, &s))
	return s
}

var cProgram = sync.OnceValue(func() string { return compileC("peer", "c/peer.c c/system.c") })

// compileC builds a program of c/ against the libuv that this one uses.
func compileC(name, sources string) string {
	return build("bench-c-"+name, `${CC:-cc} -O2 -o "$0" `+sources+` $(pkg-config --cflags --libs libuv) $CGO_LDFLAGS`)
}

const cache = "../../.cache"

// build runs a script that makes the program $0, and returns its path.
func build(name, script string) string {
	program := filepath.Join(cache, name)
	check(os.MkdirAll(cache, 0o700))
	command := exec.CommandContext(context.Background(), "sh", "-c", script, program)
	command.Stderr = os.Stderr
	check(command.Run())
	return program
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
	return sample{Nanoseconds: float64(endTime-startTime) / operations, Allocations: float64(endAllocations-startAllocations) / operations}
}

func roundOf(who contender, name string) func(size int) {
	finished := make(chan struct{}, 1)
	done := func() { finished <- struct{}{} }
	switch who {
	case ours:
		l := must(uv.Start())
		go func() { check(l.Wait()) }()
		return func(size int) {
			check(l.Post(func() { topicOf(name).workloads[name](l, size, done) }))
			<-finished
		}
	case thin:
		loop, start := must(libuv.NewLoop()), thinWorkloads[name]
		if start == nil {
			start = thinSystemWorkloads[name]
		}
		return func(size int) {
			start(loop, size)
			must(loop.Run(libuv.RunDefault))
		}
	case gojaLoop, scriptHost, scriptEventLoop:
		return gojaRound(who, name)
	case bareCoroutine:
		return callCoroutine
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

// Package stacks reads other goroutines' stacks, to find what a loop or a task is doing.
package stacks

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/go-libuv/libuv/internal/probe"
)

const (
	minDump = 64 << 10
	maxDump = 256 << 20
	// A search for users' code gives up after dumping this much.
	searchBudget = 1 << 20
)

// A Stack is one goroutine's part of [runtime.Stack].
type Stack string

// All returns the stack of every goroutine by its id, and their size in bytes.
// It stops the world for a time that grows with that size: the runtime has no
// other way to show a goroutine from outside.
func All() (stacks map[int64]Stack, size int) {
	var dump []byte
	for capacity := max(minDump, runtime.NumGoroutine()<<10); size == len(dump) && len(dump) < maxDump; capacity *= 4 {
		dump = make([]byte, min(capacity, maxDump))
		size = runtime.Stack(dump, true)
	}
	stacks = map[int64]Stack{}
	for stack := range strings.SplitSeq(string(dump[:size]), "\n\n") {
		var id int64
		if _, err := fmt.Sscanf(stack, "goroutine %d", &id); err == nil {
			stacks[id] = Stack(stack)
		}
	}
	return stacks, size
}

// OfLoop returns the stack of the callback or task that a loop is running, and
// the size of the dump that it came from. A loop that runs many short callbacks
// is mostly between them, so it tries repeatedly to catch users' code. Anyone may
// call it.
func OfLoop(l probe.Loop) (stack Stack, size int) {
	for spent := 0; spent < searchBudget; spent += size {
		var stacks map[int64]Stack
		stacks, size = All()
		stack = stacks[Running(stacks, l)]
		if _, found := stack.UsersFrame(); found {
			break
		}
	}
	return Stack(strings.Clone(string(stack))), size
}

// Running returns the id of the goroutine that had control of a loop when the stacks
// were taken. Anyone may call it.
func Running(stacks map[int64]Stack, l probe.Loop) int64 {
	runner, task := l.Goroutines()
	if strings.Contains(string(stacks[runner]), "/internal/coro.") {
		return task
	}
	return runner
}

// IsParked reports whether the goroutine waits for a lock, a channel or Go's poller.
func (s Stack) IsParked() bool {
	_, state, _ := strings.Cut(string(s), "[")
	return slices.ContainsFunc([]string{"chan ", "select", "sync.", "semacquire", "IO wait"}, func(wait string) bool {
		return strings.HasPrefix(state, wait)
	})
}

// Frames returns the stack without its first line, which changes as the goroutine waits.
func (s Stack) Frames() Stack {
	_, frames, _ := strings.Cut(string(s), "\n")
	return Stack(strings.Clone(frames))
}

// UsersFrame returns the innermost frame of users' code, leaving out the code that
// runs the loop.
func (s Stack) UsersFrame() (place probe.Place, found bool) {
	var call string
	for line := range strings.Lines(string(s)) {
		source, isSource := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "\t")
		if !isSource {
			call = line
			if strings.HasPrefix(call, "created by ") || strings.Contains(call, "._Cfunc_uv_run(") || strings.Contains(call, "._Cfunc_gouvInvoke(") {
				break
			}
			continue
		}
		source, _ = cutLast(source, " +0x")
		file, number := cutLast(source, ":")
		place.Function, _ = cutLast(call, "(")
		place.Line, _ = strconv.Atoi(number) // zero will do
		place.File = file
		if place.IsUsers() {
			return place, true
		}
	}
	return probe.Place{}, false
}

func cutLast(text, separator string) (before, after string) {
	if i := strings.LastIndex(text, separator); i >= 0 {
		return text[:i], text[i+len(separator):]
	}
	return text, ""
}

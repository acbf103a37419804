package main

import (
	"errors"
	"os"
	"syscall"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/reqs"
)

var thinSystem = table{title: "The thin layer's other handles and requests", ours: thin, rows: []row{
	{"timer-restart", 1e6, 3, plainC, 0},
	{"async-send", 1e5, 2, plainC, 0},
	{"pipe-round-trip", 5e4, 2, plainC, 0},
	{"poll-event", 2e5, 2, plainC, 0},
	{"signal", 5e3, 2, plainC, 0},
	{"spawn", 100, 2, plainC, 0},
	{"fs-event", 2e4, 2, plainC, 0},
	{"getaddrinfo", 5e3, 2, plainC, 0},
	{"random", 5e4, 2, plainC, 0},
}}

// These match c/system.c.
var thinSystemWorkloads = map[string]thinWorkload{
	"timer-restart": func(loop *libuv.Loop, n int) {
		timer, never := must(handles.NewTimer(loop)), func() {}
		for range n {
			check(timer.Start(time.Hour, 0, never))
		}
		check(timer.Close(nil))
	},
	"async-send": func(loop *libuv.Loop, n int) {
		var async *handles.Async
		var next func()
		async = must(handles.NewAsync(loop, func() { next() }))
		next = repeat(n, async, func() { check(async.Send()) })
	},
	"pipe-round-trip": func(loop *libuv.Loop, n int) {
		a, b, err := handles.SocketPair()
		check(err)
		for _, file := range []*os.File{a, b} {
			pipe, message := must(handles.NewPipe(loop, false)), []byte{0}
			check(pipe.Open(file))
			check(file.Close())
			left := n
			check(pipe.ReadStart(func(_ []byte, err error) {
				left--
				if err != nil || left < 0 {
					check(pipe.Close(nil))
				} else {
					must(pipe.TryWrite(message))
				}
			}))
			if file == b {
				must(pipe.TryWrite(message))
			}
		}
	},
	"poll-event": func(loop *libuv.Loop, n int) {
		a, b, err := handles.SocketPair()
		check(err)
		poll := must(handles.NewPoll(loop, a))
		step := countdown(n, func() { check(errors.Join(poll.Close(nil), a.Close(), b.Close())) })
		check(poll.Start(handles.Writable, func(handles.Events, error) { step() }))
	},
	"signal": func(loop *libuv.Loop, n int) {
		signal := must(handles.NewSignal(loop))
		var next func()
		check(signal.Start(syscall.SIGUSR2, func(os.Signal) { next() }))
		next = repeat(n, signal, func() { check(handles.Kill(os.Getpid(), syscall.SIGUSR2)) })
	},
	"spawn": func(loop *libuv.Loop, n int) {
		inFlight(1, n, func() {}, func(step func()) {
			var child *handles.Process
			child = must(handles.Spawn(loop, handles.ProcessOptions{File: "/bin/true"}, func(handles.Exit) { check(child.Close(step)) }))
		})
	},
	"fs-event": func(loop *libuv.Loop, n int) {
		watcher := must(handles.NewFSEvent(loop))
		var next func()
		check(watcher.Start(".", false, func(string, handles.Changes, error) { next() }))
		next = repeat(n, watcher, func() { check(os.Chmod(".", 0o700)) })
	},
	"getaddrinfo": func(loop *libuv.Loop, n int) {
		inFlight(poolRequests, n, func() {}, func(step func()) {
			must(reqs.GetAddrInfo(loop, "localhost", "", reqs.Hints{}, func(_ []reqs.AddrInfo, err error) { check(err); step() }))
		})
	},
	"random": func(loop *libuv.Loop, n int) {
		inFlight(poolRequests, n, func() {}, func(step func()) {
			must(reqs.ReadRandom(loop, make([]byte, smallMessage), func(err error) { check(err); step() }))
		})
	},
}

// repeat provokes a handle's event. Each call of next provokes another, or closes the
// handle once there have been n.
func repeat(n int, handle libuv.Handle, provoke func()) (next func()) {
	inFlight(1, n, func() { check(handle.Close(nil)) }, func(step func()) {
		next = step
		provoke()
	})
	return next
}

//go:build unix

package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv/looptest"
)

// The checks are written in Go, so they have no trace from Node. This shows that
// Node's loop meets them. Those for spinning are left out: they watch the
// process that they run in, which is not Node.
func TestNodePassesTheChecks(t *testing.T) {
	checks := slices.DeleteFunc(looptest.Cases(), func(s *looptest.Scenario) bool {
		return !s.IsCheck() || strings.HasSuffix(s.Name, "does-not-spin")
	})
	looptest.Test(t, onNode(testkit.Node(t)), checks, looptest.WithTimeout(10*time.Minute))
}

// onNode runs callbacks in Go while node.js blocks in the real ones.
func onNode(node string) looptest.Runner {
	return func(ctx context.Context, main func(looptest.Loop)) error {
		cmd := exec.CommandContext(ctx, node, "--no-warnings", "node.js")
		l := &nodeLoop{in: bufio.NewWriter(testkit.Must(cmd.StdinPipe())), out: bufio.NewScanner(testkit.Must(cmd.StdoutPipe()))}
		l.callbacks = []func(){func() { main(l) }, l.runPost}
		for range 1 + mostJobs {
			r, w, err := os.Pipe()
			if err != nil {
				return err
			}
			defer r.Close()
			defer w.Close()
			cmd.ExtraFiles, l.pipes = append(cmd.ExtraFiles, r), append(l.pipes, w)
		}
		if err := cmd.Start(); err != nil {
			return err
		}
		for {
			id, err := strconv.Atoi(l.receive())
			if err != nil { // Node has ended
				return cmd.Wait()
			}
			l.callbacks[id]()
			fmt.Fprintln(l.in, "return")
		}
	}
}

// mostJobs is how many jobs a check has at once.
const mostJobs = 3

type nodeLoop struct {
	in        *bufio.Writer
	out       *bufio.Scanner
	callbacks []func()   // by id: 0 is main, and 1 is for every post
	pipes     []*os.File // to Node's descriptors from 3 on: one for posts, then one for each job
	jobs      int        // how many have been started

	mu    sync.Mutex
	posts []func()
}

func (l *nodeLoop) receive() string {
	if l.in.Flush() != nil || !l.out.Scan() {
		return ""
	}
	return l.out.Text()
}

// sync waits until Node has carried out the commands so far.
func (l *nodeLoop) sync() {
	fmt.Fprintln(l.in, "sync")
	l.receive()
}

func (l *nodeLoop) register(fn func()) (id int) {
	l.callbacks = append(l.callbacks, fn)
	return len(l.callbacks) - 1
}

func (l *nodeLoop) ask(command string, d time.Duration, fn func()) nodeScheduled {
	id := l.register(fn)
	fmt.Fprintln(l.in, command, id, d.Milliseconds())
	return nodeScheduled{l, id}
}

func (l *nodeLoop) NextTick(fn func())                        { l.ask("tick", 0, fn) }
func (l *nodeLoop) QueueMicrotask(fn func())                  { l.ask("microtask", 0, fn) }
func (l *nodeLoop) SetImmediate(fn func()) looptest.Scheduled { return l.ask("immediate", 0, fn) }

func (l *nodeLoop) SetTimeout(d time.Duration, fn func()) looptest.Scheduled {
	defer l.sync()
	return l.ask("timeout", d, fn)
}

func (l *nodeLoop) SetInterval(d time.Duration, fn func()) looptest.Scheduled {
	defer l.sync()
	return l.ask("interval", d, fn)
}

func (l *nodeLoop) Stat(fn func()) error { //nolint:unparam // for looptest.IO
	l.ask("stat", 0, fn)
	l.sync()
	return nil
}

func (l *nodeLoop) CloseHandle(fn func()) error { //nolint:unparam // for looptest.Closes
	l.ask("close", 0, fn)
	return nil
}

// Work has Node's pool read a pipe, to which a byte is written after the job.
func (l *nodeLoop) Work(job func() error, done func(error)) error { //nolint:unparam // for looptest.Jobs
	pipe, result := 1+l.jobs%mostJobs, make(chan error, 1)
	l.jobs++
	fmt.Fprintln(l.in, "read", l.register(func() { done(<-result) }), 3+pipe)
	l.sync()
	go func() {
		result <- job()
		fmt.Fprint(l.pipes[pipe], ".")
	}()
	return nil
}

func (l *nodeLoop) Hold() (release func()) {
	fmt.Fprintln(l.in, "hold")
	return func() { fmt.Fprint(l.pipes[0], "r") }
}

func (l *nodeLoop) Post(fn func()) error {
	l.mu.Lock()
	l.posts = append(l.posts, fn)
	l.mu.Unlock()
	_, err := fmt.Fprint(l.pipes[0], "p")
	return err
}

func (l *nodeLoop) runPost() {
	l.mu.Lock()
	fn := l.posts[0]
	l.posts = l.posts[1:]
	l.mu.Unlock()
	fn()
}

// NewPromise makes the only kind that the checks use: one that is resolved at once.
func (l *nodeLoop) NewPromise(executor func(resolve func(looptest.Outcome))) looptest.Promise {
	p := &nodePromise{loop: l}
	executor(func(o looptest.Outcome) { p.value = o.Value })
	return p
}

type nodePromise struct {
	looptest.Promise // for Finally, which no check calls
	loop             *nodeLoop
	value            string
}

func (p *nodePromise) Then(onValue func(string) looptest.Outcome, _ func(looptest.Reason) looptest.Outcome) looptest.Promise {
	p.loop.ask("then", 0, func() { onValue(p.value) })
	return nil
}

type nodeScheduled struct {
	loop *nodeLoop
	id   int
}

func (s nodeScheduled) Unref() { fmt.Fprintln(s.loop.in, "unref", s.id) }

func (s nodeScheduled) Refresh() {
	fmt.Fprintln(s.loop.in, "refresh", s.id)
	s.loop.sync()
}

func (s nodeScheduled) Stop() bool {
	fmt.Fprintln(s.loop.in, "stop", s.id)
	return s.loop.receive() == "true"
}

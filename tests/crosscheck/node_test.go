package main

import (
	"bufio"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv/looptest"
)

// The checks are written in Go, so they have no trace from Node. This shows that
// Node's loop meets them.
func TestNodePassesTheChecks(t *testing.T) {
	checks := slices.DeleteFunc(looptest.Cases(), func(s *looptest.Scenario) bool {
		watchesThisProcess := strings.HasSuffix(s.Name, "does-not-spin")
		return !s.IsCheck() || watchesThisProcess
	})
	looptest.Test(t, onNode(testkit.Node(t)), checks, looptest.WithTimeout(2*time.Minute))
}

// onNode runs callbacks in Go while node.js blocks in the real ones.
func onNode(node string) looptest.Runner {
	return func(ctx context.Context, main func(looptest.Loop)) error {
		cmd := exec.CommandContext(ctx, node, "--no-warnings", "node.js")
		l := &nodeLoop{in: bufio.NewWriter(testkit.Must(cmd.StdinPipe())), out: bufio.NewScanner(testkit.Must(cmd.StdoutPipe()))}
		l.callbacks = []func(){func() { main(l) }}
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

type nodeLoop struct {
	in        *bufio.Writer
	out       *bufio.Scanner
	callbacks []func() // by id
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

func (l *nodeLoop) ask(command string, d time.Duration, fn func()) nodeScheduled {
	l.callbacks = append(l.callbacks, fn)
	id := len(l.callbacks) - 1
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

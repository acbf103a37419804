//go:build unix

package cluster_test

import (
	"bufio"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/cluster"
	"github.com/go-libuv/libuv/uv/uvexec"
	"github.com/go-libuv/libuv/uv/uvnet"
)

var mirror = cluster.Config{Args: []string{"mirror"}}

// A rig is a primary, and the task that drives it.
type rig struct {
	*cluster.Primary
	loop *uv.Loop
	task *uv.Task
}

var greeter = []string{"greeter", "tcp", "127.0.0.1:0"}

func withPrimary(t *testing.T, config cluster.Config, body func(r rig)) {
	t.Helper()
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		r := rig{testkit.Must(cluster.NewPrimary(l, config)), l, tk}
		body(r)
		testkit.Must(r.Shutdown().Await(tk))
	})
}

func eachPolicy(t *testing.T, test func(t *testing.T, policy cluster.Policy)) {
	t.Run("round robin", func(t *testing.T) { test(t, cluster.RoundRobin) })
	t.Run("shared", func(t *testing.T) { test(t, cluster.Shared) })
}

// next waits for an event.
func next[T any](r rig, on func(func(T)) (remove func())) T {
	promise, resolver := uv.WithResolvers[T](r.loop)
	var remove func()
	remove = on(func(value T) {
		remove()
		resolver.Resolve(value)
	})
	return testkit.Must(promise.Await(r.task))
}

func (r rig) listening(env ...string) (*cluster.Worker, net.Addr) {
	w := testkit.Must(r.Fork(env...))
	return w, next(r, w.OnListening)
}

func (r rig) note(w *cluster.Worker) string {
	return next(r, func(fn func(string)) func() { return notes.On(w, fn) })
}

// order waits for the worker's answer.
func (r rig) order(w *cluster.Worker, order string) string {
	testkit.Must(orders.Send(w, order))
	return r.note(w)
}

func (r rig) kill(w *cluster.Worker) uvexec.Exit {
	if err := w.Kill(os.Kill); err != nil {
		panic(err)
	}
	return next(r, w.OnExit)
}

// A client is a connection to a greeter.
type client struct {
	net.Conn
	lines *bufio.Reader
}

func (r rig) tryDial(addr net.Addr) (*uvnet.Socket, error) {
	return uvnet.Dial(r.loop, addr.Network(), addr.String()).Await(r.task)
}

func (r rig) dial(addr net.Addr) client {
	conn := testkit.Must(r.tryDial(addr)).Conn()
	return client{conn, bufio.NewReader(conn)}
}

func (c client) greeter() int {
	return testkit.Must(strconv.Atoi(strings.TrimSpace(testkit.Must(c.lines.ReadString('\n')))))
}

func (c client) echoes() bool {
	_, _ = io.WriteString(c, "ping\n")
	line, _ := c.lines.ReadString('\n')
	return line == "ping\n"
}

func (r rig) greeterAt(addr net.Addr) int {
	c := r.dial(addr)
	defer c.Close()
	return c.greeter()
}

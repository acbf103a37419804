package uvnet_test

import (
	"context"
	"log"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

const anyPort = "127.0.0.1:0"

// pair returns the two ends of a new connection.
func pair(tk *uv.Task, network, addr string) (client, peer *uvnet.Socket) {
	accepted, r := uv.WithResolvers[*uvnet.Socket](tk.Loop())
	server := testkit.Must(uvnet.Listen(tk.Loop(), network, addr, r.Resolve))
	defer server.Close()
	client = testkit.Must(uvnet.Dial(tk.Loop(), network, server.Addr().String()).Await(tk))
	return client, testkit.Must(accepted.Await(tk))
}

type closer interface{ OnClose(func(error)) func() }

// closing is a socket's close event, with its error.
func closing(l *uv.Loop, s closer) *uv.Promise[error] {
	promise, r := uv.WithResolvers[error](l)
	s.OnClose(r.Resolve)
	return promise
}

func closed(tk *uv.Task, s closer) error { return testkit.Must(closing(tk.Loop(), s).Await(tk)) }

// dialFromGo connects with package net, until the end of the test.
func dialFromGo(t *testing.T, addr net.Addr) *net.TCPConn {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(context.Background(), "tcp", addr.String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn.(*net.TCPConn)
}

// captureLog collects what the loop logs, until the end of the test.
func captureLog(t *testing.T) *strings.Builder {
	logged := new(strings.Builder)
	log.SetOutput(logged)
	t.Cleanup(func() { log.SetOutput(os.Stderr) })
	return logged
}

// nextCheck lets the loop get to its check phase, which timers follow before the next poll.
func nextCheck(tk *uv.Task) {
	reached, r := uv.WithResolvers[int](tk.Loop())
	tk.Loop().SetImmediate(func() { r.Resolve(0) })
	testkit.Must(reached.Await(tk))
}

// brief is a timeout that a test outlasts by blocking its loop.
const brief = 20 * time.Millisecond

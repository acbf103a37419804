//go:build unix

package main

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func listen(t *testing.T) (listener net.Listener, port string) {
	listener = testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	return listener, fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

func run(t *testing.T, args ...string) []string {
	output, err := testkit.Program(t, args...).Output()
	require.NoError(t, err)
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

func TestTheTransfersRunAtOnce(t *testing.T) {
	first, firstPort := listen(t)
	second, secondPort := listen(t)
	gone, gonePort := listen(t)
	require.NoError(t, gone.Close())
	go func() { // answers neither until both have asked
		for _, conn := range []net.Conn{testkit.Must(first.Accept()), testkit.Must(second.Accept())} {
			defer conn.Close()
			question := testkit.Must(bufio.NewReader(conn).ReadString('\n'))
			defer fmt.Fprint(conn, strings.ToUpper(question))
		}
	}()
	assert.ElementsMatch(t, []string{firstPort + ": HELLO", secondPort + ": HELLO", gonePort + ": connection refused"},
		run(t, "-timeout", "1h", firstPort, secondPort, gonePort))
}

func TestTheLibrarysTimerEndsASilentTransfer(t *testing.T) {
	_, port := listen(t)
	assert.Regexp(t, "^"+port+": .* timed out$", run(t, "-timeout", "10ms", port)[0])
}

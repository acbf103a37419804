package main

import (
	"bufio"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestChat(t *testing.T) {
	_, addr := testkit.StartServer(t, "-addr", "localhost:0")
	listener := testkit.Must(net.Dial("tcp", addr))
	defer listener.Close()
	heard := bufio.NewReader(listener)
	assert.Equal(t, "guest1 joined\n", testkit.Must(heard.ReadString('\n')))

	speaker := testkit.Must(net.Dial("tcp", addr))
	defer speaker.Close()
	testkit.Must(speaker.Write([]byte("hello\r\nall\n")))
	require.NoError(t, speaker.(*net.TCPConn).CloseWrite())
	for _, want := range []string{"guest2 joined\n", "guest2: hello\n", "guest2: all\n", "guest2 left\n"} {
		assert.Equal(t, want, testkit.Must(heard.ReadString('\n')))
	}
}

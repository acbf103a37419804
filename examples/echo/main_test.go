package main

import (
	"io"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestEcho(t *testing.T) {
	_, addr := testkit.StartServer(t, "-addr", "localhost:0")
	conn := testkit.Must(net.Dial("tcp", addr)).(*net.TCPConn)
	defer conn.Close()
	testkit.Must(conn.Write([]byte("hello")))
	require.NoError(t, conn.CloseWrite())
	assert.Equal(t, "hello", string(testkit.Must(io.ReadAll(conn))))
}

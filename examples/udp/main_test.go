package main

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestUpperCase(t *testing.T) {
	_, addr := testkit.StartServer(t, "-addr", "localhost:0")
	conn, answer := testkit.Must(net.Dial("udp", addr)), make([]byte, 100)
	defer conn.Close()
	testkit.Must(conn.Write([]byte("hello")))
	assert.Equal(t, "HELLO", string(answer[:testkit.Must(conn.Read(answer))]))
}

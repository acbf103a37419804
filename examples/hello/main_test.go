package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestHello(t *testing.T) {
	_, url := testkit.StartServer(t, "-addr", "localhost:0")
	assert.Equal(t, "Hello, world\n", string(testkit.Must(testkit.Curl(t, url).Output())))
}

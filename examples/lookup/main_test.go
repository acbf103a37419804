package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/go-libuv/libuv/internal/dnstest"
	"github.com/go-libuv/libuv/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestItAsksTheSystem(t *testing.T) {
	assert.Contains(t, string(testkit.Must(testkit.Program(t, "localhost").Output())), "127.0.0.1\n")
}

func TestItAsksTheGivenServer(t *testing.T) {
	addr, stop, err := dnstest.Start("127.0.0.1", func(r *dnstest.Request) {
		r.Answer(&dnsmessage.AResource{A: [4]byte{192, 0, 2, 7}})
	})
	require.NoError(t, err)
	defer stop()
	assert.Equal(t, "192.0.2.7\n", string(testkit.Must(testkit.Program(t, "-server", addr, "example.test").Output())))
}

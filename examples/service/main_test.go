package main

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestService(t *testing.T) {
	service, url := testkit.StartServer(t, "-addr", "localhost:0", "-page", "main.go", "-timeout", "1s")
	conn := testkit.Must(net.Dial("tcp", strings.TrimPrefix(url, "http://")))
	defer conn.Close()
	// The last is under way by the time that the one before it is answered.
	for _, path := range []string{"/query?takes=1ms", "/", "/query?takes=1h"} {
		testkit.Must(io.WriteString(conn, "GET "+path+" HTTP/1.1\r\nHost: test\r\n\r\n"))
	}
	replies := bufio.NewReader(conn)
	next := func() string {
		response := testkit.Must(http.ReadResponse(replies, nil))
		defer response.Body.Close()
		return string(testkit.Must(io.ReadAll(response.Body)))
	}
	assert.Equal(t, "42 rows\n", next())
	assert.Contains(t, next(), "// Service reads a file")

	clock := testkit.Must(http.DefaultClient.Do(testkit.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, url+"/clock", nil))))
	defer clock.Body.Close()

	testkit.SkipOnWindows(t, "no signal can be sent to one process")
	require.NoError(t, service.Process.Signal(syscall.SIGTERM))
	assert.Regexp(t, `^(data: [\d:]+\n\n)+$`, string(testkit.Must(io.ReadAll(clock.Body))))
	assert.Equal(t, "the database did not answer\n", next())
	require.NoError(t, conn.Close())
	assert.NoError(t, service.Wait())
}

func TestARequestThatOutlastsTheGraceIsNoFailure(t *testing.T) {
	testkit.SkipOnWindows(t, "no signal can be sent to one process")
	service, url := testkit.StartServer(t, "-addr", "localhost:0", "-timeout", "1h", "-grace", "1ms")
	conn := testkit.Must(net.Dial("tcp", strings.TrimPrefix(url, "http://")))
	defer conn.Close()
	testkit.Must(io.WriteString(conn, "GET /query HTTP/1.1\r\nHost: test\r\n\r\nGET /query?takes=1h HTTP/1.1\r\nHost: test\r\n\r\n"))
	testkit.Must(conn.Read(make([]byte, 1)))
	require.NoError(t, service.Process.Signal(syscall.SIGTERM))
	assert.NoError(t, service.Wait())
}

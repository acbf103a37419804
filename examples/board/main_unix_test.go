//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestNoticesReachAnotherProcessInOrder(t *testing.T) {
	flags := []string{"-addr", "localhost:0", "-redis", startRedis(t), "-postgres",
		startPostgres(t, "CREATE TABLE members (token text, name text); INSERT INTO members VALUES ('secret', 'ada')")}
	first, firstURL := testkit.StartServer(t, flags...)
	_, secondURL := testkit.StartServer(t, flags...)
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	post := func(token, body string) int {
		r := testkit.Must(http.NewRequest(http.MethodPost, firstURL+"/notices", strings.NewReader(body)))
		r.Header.Set("Authorization", "Bearer "+token)
		response := testkit.Must(client.Do(r))
		defer response.Body.Close()
		return response.StatusCode
	}
	var lines []string
	for i := range 3 * noticesKept {
		lines = append(lines, fmt.Sprintln("notice", i))
	}

	assert.Equal(t, http.StatusUnauthorized, post("' OR ''='", "hello"))
	assert.Equal(t, http.StatusBadRequest, post("secret", strings.Repeat("x", largestPost+1)))
	require.Equal(t, http.StatusAccepted, post("secret", strings.Join(lines, "")))
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		response := testkit.Must(client.Get(secondURL + "/notices/ada"))
		defer response.Body.Close()
		assert.Equal(t, strings.Join(lines[2*noticesKept:], ""), string(testkit.Must(io.ReadAll(response.Body))))
	}, time.Minute, 10*time.Millisecond)

	require.NoError(t, first.Process.Signal(syscall.SIGTERM))
	assert.NoError(t, first.Wait())
}

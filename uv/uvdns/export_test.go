package uvdns

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/uv"
)

// No test may reach the machine's name servers, so by default reading the file fails.
func init() { askSystem, resolvConf = readConf, "\x00" }

// SetResolvConf has the test use a file with that content, and returns its path.
func SetResolvConf(t *testing.T, content string) string {
	before := resolvConf
	t.Cleanup(func() { resolvConf = before })
	resolvConf = filepath.Join(t.TempDir(), "resolv.conf")
	require.NoError(t, os.WriteFile(resolvConf, []byte(content), 0o600))
	return resolvConf
}

// AgeResolvConf makes l's copy of the file old.
func AgeResolvConf(l *uv.Loop) { clientOf(l).systemRead = clientOf(l).systemRead.Add(-rereadAfter) }

var Explain = explain

const MaxSockets = maxSockets

// Waiting returns how many attempts l's queues hold, including those that are over.
func Waiting(l *uv.Loop) (attempts int) {
	for _, q := range clientOf(l).queues {
		attempts += len(q.waiting)
	}
	return attempts
}

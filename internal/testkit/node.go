package testkit

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Node returns the path of Node 22 or later, and skips the test if there is none.
func Node(t testing.TB) string {
	t.Helper()
	node := cmp.Or(os.Getenv("ORACLE_NODE"), "node")
	version, _ := exec.CommandContext(t.Context(), node, "--version").Output()
	if major, _, _ := strings.Cut(string(version), "."); len(major) != len("v22") || major < "v22" {
		require.Empty(t, os.Getenv("ORACLE_NODE"), "ORACLE_NODE must be Node 22 or later, and is %q", version)
		t.Skip("needs Node 22 or later, on PATH or in ORACLE_NODE")
	}
	return node
}

package tests

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/adapter"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
)

var (
	firstSeed = flag.Uint64("oracle.seed", 1, "seed of the first random scenario")
	seeds     = flag.Uint64("oracle.count", 100, "number of random scenarios")
)

// referenceNode finds Node 22 or 24. Others differ from them in corners that
// random scenarios reach: see docs/order.md.
func referenceNode(t *testing.T) string {
	node := cmp.Or(os.Getenv("ORACLE_NODE"), "node")
	version, _ := exec.CommandContext(t.Context(), node, "--version").Output()
	if major, _, _ := strings.Cut(string(version), "."); major != "v22" && major != "v24" {
		require.Empty(t, os.Getenv("ORACLE_NODE"), "ORACLE_NODE must be Node 22 or 24, and is %q", version)
		t.Skip("needs Node 22 or 24, on PATH or in ORACLE_NODE")
	}
	return node
}

func TestRandomScenariosAgreeWithNode(t *testing.T) {
	node := referenceNode(t)
	testkit.NoLeaks(t)
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			text, file := generate(seed), filepath.Join(t.TempDir(), "scenario.json")
			require.NoError(t, os.WriteFile(file, text, 0o600))
			oracle := exec.CommandContext(t.Context(), node, "--no-deprecation", "oracle.js", file)
			var complaint strings.Builder
			oracle.Stderr = &complaint
			want, err := oracle.Output()
			if strings.Contains(complaint.String(), "_idleNext") {
				t.Skip("Node itself crashes when a tick clears the next immediate and then throws")
			}
			require.NoError(t, err, "%s\n%s", &complaint, text)

			scenarios, err := looptest.Load(file)
			require.NoError(t, err)
			var got strings.Builder
			emit := func(line string) { got.WriteString(line + "\n") }
			require.NoError(t, scenarios[0].Run(t.Context(), adapter.Runner(uv.Node11), emit))
			assert.Equal(t, string(want), got.String(), "%s", text)
		})
	}
}

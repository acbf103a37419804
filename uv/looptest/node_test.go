package looptest

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAReusedNodeGivesTheTracesOfANewOne(t *testing.T) {
	path := os.Getenv("ORACLE_NODE")
	if path == "" {
		t.Skip("needs Node 22 or later in ORACLE_NODE")
	}
	pool, c := &nodePool{path: path}, config{timeout: time.Minute}
	defer pool.close()
	for seed := range uint64(12) {
		result, err := c.compareWithReference(t.Context(), pool, Node(path), Generate(seed))
		require.NoError(t, err)
		require.Equal(t, Passed, result.Status, "%v", result)
	}
}

package tests

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/adapter"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
)

func TestRecordedCases(t *testing.T) {
	testkit.NoLeaks(t)
	rounds := 20
	if testing.Short() {
		rounds = 2
	}
	// The corners hold on Node 22, but not on every release that the cases do.
	corners, err := looptest.Load("testdata/corners.jsonl")
	require.NoError(t, err)
	for _, s := range append(looptest.Cases(), corners...) {
		t.Run(s.Name, func(t *testing.T) {
			require.NotNil(t, s.Expect)
			for rule, want := range map[uv.CheckpointRule][]string{uv.Node11: s.Expect, uv.Node10: s.ExpectNode10} {
				for round := 0; round < rounds && want != nil; round++ {
					got, err := s.Trace(t.Context(), adapter.Runner(rule))
					require.NoError(t, err)
					assert.Equal(t, want, got, "rule %d, round %d", rule, round)
				}
			}
		})
	}
}

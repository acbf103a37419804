package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/go-libuv/libuv/internal/adapter"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// Without timers goja_nodejs has Node's order, so a difference is the adapter's.
func TestTheAdapterAddsNoDifferenceOfItsOwn(t *testing.T) {
	report, err := looptest.Fuzz(t.Context(), looptest.Runner(runGoja), adapter.Runner(uv.Node11), 1, 200, looptest.Without("timeout"))
	require.NoError(t, err)
	require.NoError(t, report.Err())
	assert.Equal(t, 200, report.Passed)
}

func TestTables(t *testing.T) {
	var tables strings.Builder
	require.NoError(t, printTables(t.Context(), &tables, 1, false))
	assert.Regexp(t, `\| go-libuv \| \d+ \| 0 \| 0 \| 0 \|\n\| goja_nodejs \| [1-9]`, tables.String())
	assert.Contains(t, tables.String(), "| goja_nodejs | `timer-delay-coercion` | 1 |")
}

package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestAPluginThatIsStuckMeetsItsDeadline(t *testing.T) {
	output := testkit.Must(testkit.Program(t, "-limit", "50ms").Output())
	assert.Contains(t, string(output), "stuck.js failed: context deadline exceeded")
}

func TestAPluginReachesOnlyWhatItIsGiven(t *testing.T) {
	*limit = time.Hour
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		assert.ErrorContains(t, testkit.ErrorOf(quote(l, tk, "nosy.js", nil)), "Cannot find module 'fs/promises'")
		total, err := quote(l, tk, "discount.js", []string{"tea", "cake"})
		require.NoError(t, err)
		assert.InDelta(t, 63, total, 1e-9)
	})
}

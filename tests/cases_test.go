package tests

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/adapter"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
)

// passRepeatedly runs the scenarios often enough to show a race.
func passRepeatedly(t *testing.T, subject looptest.Subject, scenarios []*looptest.Scenario, opts ...looptest.Option) {
	testkit.NoLeaks(t)
	rounds := 5
	if testing.Short() {
		rounds = 1
	}
	for range rounds {
		report, err := looptest.Check(t.Context(), subject, scenarios, opts...)
		require.NoError(t, err)
		report = slices.DeleteFunc(report, func(r looptest.Result) bool {
			differs := testkit.OrderDiffers(r.Scenario.Name)
			assert.True(t, !differs || r.Status == looptest.Failed, "%s no longer differs", r.Scenario.Name)
			return differs
		})
		require.NoError(t, report.Err())
		assert.Zero(t, report.Count(looptest.Unsupported))
	}
}

func TestRecordedCases(t *testing.T) {
	// The corners hold on Node 22, but not on every release that the cases do.
	scenarios := append(slices.DeleteFunc(looptest.Cases(), (*looptest.Scenario).IsCheck), testkit.Must(looptest.Load("testdata/corners.jsonl"))...)
	passRepeatedly(t, adapter.Runner(uv.Node11), scenarios)
	passRepeatedly(t, adapter.Runner(uv.Node10), scenarios, looptest.WithNode10())
}

func TestChecks(t *testing.T) {
	testkit.NoLeaks(t)
	checks := slices.DeleteFunc(looptest.Cases(), func(s *looptest.Scenario) bool {
		takesSeconds := s.Name == "timers-wait-for-their-delay"
		return !s.IsCheck() || takesSeconds && testing.Short()
	})
	report, err := looptest.Check(t.Context(), adapter.Runner(uv.Node11), checks)
	require.NoError(t, err)
	assert.Equal(t, len(checks), report.Count(looptest.Passed), "%v", report)
}

func TestRecordedLibuvCases(t *testing.T) {
	var opts []looptest.Option
	if !libuv.Version().AtLeast(1, 45) {
		opts = append(opts, looptest.WithLibuv144())
	}
	passRepeatedly(t, adapter.LibuvRunner(), looptest.LibuvCases(), opts...)
}

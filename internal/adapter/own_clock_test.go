package adapter_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
)

type delaysCapped struct{ right }

func (l delaysCapped) SetTimeout(d time.Duration, fn func()) looptest.Scheduled {
	return l.right.SetTimeout(min(d, 24*time.Hour), fn)
}

func TestChecksGoByALoopsOwnClock(t *testing.T) {
	testkit.NoLeaks(t)
	checks := slices.DeleteFunc(looptest.Cases(), func(s *looptest.Scenario) bool { return !s.IsCheck() })
	report, err := looptest.Check(t.Context(), withRule(uv.Node11), checks)
	require.NoError(t, err)
	assert.NoError(t, report.Err())

	delays := slices.DeleteFunc(checks, func(s *looptest.Scenario) bool { return s.Name != "timers-wait-for-their-delay" })
	report, err = looptest.Check(t.Context(), wrong[delaysCapped](), delays)
	require.NoError(t, err)
	assert.ErrorContains(t, report.Err(), "fired at least 30s early")
}

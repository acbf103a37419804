package adapter_test

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/adapter"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
)

var firstSeed = flag.Uint64("wrong.seed", 1, "seed of the first random scenario")

func TestTheKitCatchesWrongLoopsAndShrinksTheirFailures(t *testing.T) {
	for _, c := range []struct {
		name string
		loop looptest.Runner
		rule string
	}{
		{"ticks as microtasks", wrong[ticksAsMicrotasks](), "all ticks before any microtask"},
		{"microtasks as ticks", wrong[microtasksAsTicks](), "all ticks before any microtask"},
		{"synchronous ticks", wrong[synchronousTicks](), "runs to its end"},
		{"a checkpoint per phase", withRule(uv.Node10), "every callback is followed by a checkpoint"},
		{"an immediate as a zero timeout", wrong[immediateAsZeroTimeout](), "one batch of immediates, close callbacks and due timers"},
		{"a close as an immediate", wrong[closeAsImmediate](), "one batch of immediates, close callbacks"},
		{"unref ignored", wrong[unrefIgnored](), "hasRef follows the latest ref or unref"},
		{"refresh ignored", wrong[refreshIgnored](), "a timer, is missing"},
		{"clearImmediate ignored", wrong[clearImmediateIgnored](), "an immediate, must not appear"},
		{"rejections unreported", wrong[rejectionsUnreported](), "is missing: a rejection is reported"},
		{"beforeExit as exit", wrong[beforeExitAsExit](), "unless exit has begun"},
		{"await in three turns", wrong[slowAwait](), "share one queue"},
		{"adoption in no turn", spoiled(uv.Node11, func(l right) looptest.Loop { return eagerAdoption{l, l, l} }), "adopting a promise two more"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if testing.Short() && c.name != "ticks as microtasks" {
				t.Skip("one loop is enough for the checked builds")
			}
			testkit.NoLeaks(t)
			report, err := looptest.Fuzz(t.Context(), c.loop, withRule(uv.Node11), *firstSeed, 1000)
			require.NoError(t, err)
			require.NotNil(t, report.Failure)
			assert.NotEmpty(t, report.FailedCases, "the recorded cases catch it too")
			shrunk := report.Failure.Scenario
			t.Logf("seed %d, %d ops: %s", report.Seed, shrunk.Ops(), report.Failure.Rule)
			assert.LessOrEqual(t, shrunk.Ops(), 8, "%v", report)
			if *firstSeed == 1 { // with another, the fault may show in another way
				assert.Contains(t, report.Failure.Rule, c.rule)
			}

			// What it prints is a case that a right loop passes.
			printed, err := looptest.Parse("shrunk.json", []byte(shrunk.JSON()))
			require.NoError(t, err)
			looptest.Test(t, adapter.Runner(uv.Node11), printed)
		})
	}
}

package plainloop_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/go-libuv/libuv/examples/plainloop"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv/looptest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestTheLoopPassesTheCases(t *testing.T) {
	cases := looptest.Cases()
	if testing.Short() { // the checks take seconds
		cases = slices.DeleteFunc(cases, (*looptest.Scenario).IsCheck)
	}
	report, err := looptest.Check(t.Context(), looptest.Runner(plainloop.Run), cases)
	require.NoError(t, err)
	require.Equal(t, len(cases), report.Count(looptest.Passed), "%v", report)
}

func TestTheLoopAgreesWithNodeOnRandomScenarios(t *testing.T) {
	if testing.Short() {
		t.Skip("the loop does not depend on libuv")
	}
	report, err := looptest.Fuzz(t.Context(), looptest.Runner(plainloop.Run), looptest.Node(testkit.Node(t)), 1, 100)
	require.NoError(t, err)
	require.NoError(t, report.Err())
}

func ExampleRun() {
	err := plainloop.Run(context.Background(), func(l looptest.Loop) {
		l.SetTimeout(0, func() { fmt.Println("timer") })
		l.(looptest.Microtasks).QueueMicrotask(func() { fmt.Println("microtask") })
		l.(looptest.Ticks).NextTick(func() { fmt.Println("tick") })
	})
	fmt.Println(err)
	// Output:
	// tick
	// microtask
	// timer
	// <nil>
}

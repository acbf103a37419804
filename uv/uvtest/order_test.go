package uvtest_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/adapter"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
	"github.com/go-libuv/libuv/uv/uvtest"
)

type virtualLoop struct{ adapter.FullLoop }

func (l virtualLoop) Block(d time.Duration) { uvtest.Block(adapter.Unwrap(l.FullLoop), d) }

func onVirtualTime(rule uv.CheckpointRule) looptest.Runner {
	return func(ctx context.Context, main func(looptest.Loop)) error {
		return adapter.Runner(rule, uvtest.VirtualTime())(ctx, func(l looptest.Loop) { main(virtualLoop{l.(adapter.FullLoop)}) })
	}
}

func TestRecordedCasesKeepTheirTraces(t *testing.T) {
	testkit.NoLeaks(t)
	for _, scenario := range slices.DeleteFunc(looptest.Cases(), (*looptest.Scenario).IsCheck) {
		for rule, want := range map[uv.CheckpointRule][]string{uv.Node11: scenario.Expect, uv.Node10: scenario.ExpectNode10} {
			if want != nil && !testkit.OrderDiffers(scenario.Name) {
				trace, err := scenario.Trace(t.Context(), onVirtualTime(rule))
				if errors.Is(err, errors.ErrUnsupported) {
					continue // it reads the clock, which virtualLoop does not offer
				}
				require.NoError(t, err, scenario.Name)
				assert.Equal(t, want, trace, scenario.Name)
			}
		}
	}
}

func TestRandomScenariosKeepTheirTraces(t *testing.T) {
	testkit.NoLeaks(t)
	count := 40
	if testing.Short() {
		count = 10
	}
	report, err := looptest.Fuzz(t.Context(), onVirtualTime(uv.Node11), adapter.Runner(uv.Node11), 1, count)
	require.NoError(t, err)
	require.NoError(t, report.Err())
	assert.Equal(t, count, report.Passed)
}

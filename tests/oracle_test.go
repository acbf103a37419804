package tests

import (
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/adapter"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
)

var (
	firstSeed = flag.Uint64("oracle.seed", 1, "seed of the first random scenario")
	seeds     = flag.Int("oracle.count", 30, "number of random scenarios")
)

func agreeOnRandomScenarios(t *testing.T, reference looptest.Subject, count int) {
	testkit.NoLeaks(t)
	if testing.Short() {
		count = (count + 9) / 10
	}
	report, err := looptest.Fuzz(t.Context(), adapter.Runner(uv.Node11), reference, *firstSeed, count, looptest.WithTimeout(time.Minute))
	require.NoError(t, err)
	require.NoError(t, report.Err())
	assert.Equal(t, looptest.FuzzReport{Passed: count}, report)
}

// oracle.js shares no code with the kit, so it checks the interpreter too.
func TestRandomScenariosAgreeWithNode(t *testing.T) {
	agreeOnRandomScenarios(t, looptest.Command(testkit.Node(t), "--no-deprecation", "oracle.js"), *seeds)
}

func TestScenariosPrintedAsJavaScriptKeepTheirTraces(t *testing.T) {
	node := looptest.Node(testkit.Node(t))
	agreeOnRandomScenarios(t, node, (*seeds+3)/4)

	// What random scenarios never have: odd text, and an id that is bound twice.
	scenarios, err := looptest.Parse("odd.json", []byte(`{"main": [
		{"op": "log", "text": "'\"\\ ${x} %s \u2028\n*/"},
		{"op": "promise", "id": "log; throw", "do": [{"op": "resolve", "id": "log; throw", "value": ""}]},
		{"op": "then", "on": "log; throw", "do": [{"op": "log", "text": "empty:", "value": true}]},
		{"op": "timeout", "id": "log; throw", "ms": 1e30, "do": [{"op": "log", "text": "never"}]},
		{"op": "clear", "id": "log; throw"},
		{"op": "immediate", "id": "log; throw", "do": [{"op": "log", "text": "never"}]},
		{"op": "clear", "id": "log; throw"}
	], "expect": ["'\"\\ ${x} %s \u2028\n*/", "empty: "]}`))
	require.NoError(t, err)
	looptest.Test(t, node, scenarios, looptest.WithTimeout(time.Minute))
}

// These have what random scenarios avoid, such as a post with a delay.
func TestEveryInterpreterReadsVersion2(t *testing.T) {
	testkit.NoLeaks(t)
	scenarios, patient := testkit.Must(looptest.Load("testdata/version2.jsonl")), looptest.WithTimeout(time.Minute)
	t.Run("uv", func(t *testing.T) { looptest.Test(t, adapter.Runner(uv.Node11), scenarios, patient) })
	t.Run("oracle", func(t *testing.T) {
		looptest.Test(t, looptest.Command(testkit.Node(t), "oracle.js"), scenarios, patient)
	})
	t.Run("JavaScript", func(t *testing.T) { looptest.Test(t, looptest.Node(testkit.Node(t)), scenarios, patient) })
}

package uvjs_test

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/dop251/goja"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/adapter"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
	"github.com/go-libuv/libuv/uv/uvjs"
	"github.com/go-libuv/libuv/uv/uvjs/jsfs"
)

var (
	scriptSeed  = flag.Uint64("scripts.seed", 1000, "the first seed of the random scripts that are compared with Node")
	scriptCount = flag.Int("scripts.count", 100, "how many of those scripts to run")
)

//go:embed testdata/standins.js
var standInsSource string

var standIns = uvjs.Module{Name: "child_process", Load: uvjs.Script("standins.js", standInsSource, standInBinding)}

func standInBinding(r *uvjs.Runtime) map[string]any {
	l, start := r.Loop(), time.Now()
	duration := func(ms float64) time.Duration { return time.Duration(ms * float64(time.Millisecond)) }
	callback := func(values uv.Snapshot, fn goja.Value) func() {
		return func() {
			if !l.Stopped() {
				values.Run(func() { r.Report(testkit.ErrorOf(r.Call(fn))) })
			}
		}
	}
	return map[string]any{
		"now":   func() float64 { return time.Since(start).Seconds() * 1000 },
		"sleep": func(ms float64) { time.Sleep(duration(ms)) },
		"close": func(fn goja.Value) error {
			return testkit.Must(handles.NewIdle(l.Raw())).Close(callback(l.Snapshot(), fn))
		},
		"wait": func(ms float64, fn goja.Value) error {
			done := callback(l.Snapshot(), fn)
			return testkit.ErrorOf(reqs.QueueWork(l.Raw(), func() { time.Sleep(duration(ms)) }, func(error) { done() }))
		},
		"post": func(fn goja.Value) error {
			release := l.Hold()
			defer release() // it takes effect after the post, in the same turn
			return l.Post(callback(l.EmptySnapshot(), fn))
		},
	}
}

// scriptSubject runs a scenario's JavaScript, as looptest.Node does.
type scriptSubject struct{}

func (scriptSubject) Run(ctx context.Context, s *looptest.Scenario, emit func(line string)) error {
	source, err := s.JavaScript()
	if err != nil {
		return err
	}
	var trace strings.Builder
	err = uvjs.Run(func(r *uvjs.Runtime) error {
		testkit.Must(r.RunString("require('child_process')"))
		return testkit.ErrorOf(r.RunFile("scenario.js"))
	}, uvjs.WithContext(ctx), uvjs.WithOutput(&trace, io.Discard), uvjs.WithModule(standIns), jsfs.Everything(),
		uvjs.WithModuleFS(fstest.MapFS{"scenario.js": {Data: []byte(source)}}))
	for line := range strings.Lines(trace.String()) {
		emit(strings.TrimSuffix(line, "\n"))
	}
	exit, exited := errors.AsType[*uvjs.ExitError](err)
	if !exited {
		return err
	}
	if exit.Code != 0 {
		emit(fmt.Sprint("exitCode ", exit.Code))
	}
	return nil
}

func TestScriptsGiveTheTracesThatWereRecordedOnNode(t *testing.T) {
	testkit.NoLeaks(t)
	cases := slices.DeleteFunc(looptest.Cases(), func(s *looptest.Scenario) bool { return s.IsCheck() || testkit.OrderDiffers(s.Name) })
	report, err := looptest.Check(t.Context(), scriptSubject{}, cases)
	require.NoError(t, err)
	require.NoError(t, report.Err())
	assert.Equal(t, len(cases), report.Count(looptest.Passed))
}

func fuzzAgainst(t *testing.T, reference looptest.Subject, seed uint64, count int) {
	testkit.NoLeaks(t)
	report, err := looptest.Fuzz(t.Context(), scriptSubject{}, reference, seed, count, looptest.WithParallel(4))
	require.NoError(t, err)
	require.NoError(t, report.Err())
	assert.Equal(t, count, report.Passed)
}

func TestRandomScriptsKeepTheOrderOfTheLoop(t *testing.T) {
	fuzzAgainst(t, adapter.Runner(uv.Node11), 1, 15)
}

func TestRandomScriptsKeepTheOrderOfNode(t *testing.T) {
	if testing.Short() {
		t.Skip("starts Node")
	}
	fuzzAgainst(t, looptest.Node(testkit.Node(t)), *scriptSeed, *scriptCount)
}

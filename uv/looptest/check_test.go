package looptest_test

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/go-libuv/libuv/uv/looptest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func parse(t *testing.T, text string) []*looptest.Scenario {
	scenarios, err := looptest.Parse("s.json", []byte(text))
	require.NoError(t, err)
	return scenarios
}

// timeouts is a loop made of one function.
type timeouts func(fn func())

func (l timeouts) SetTimeout(_ time.Duration, fn func()) looptest.Scheduled {
	l(fn)
	return new(timeout)
}

const clearsSibling = `{"expect": ["a"], "main": [
  {"op": "timeout", "ms": 1, "do": [{"op": "log", "text": "a"}, {"op": "clear", "id": "b"}]},
  {"op": "timeout", "ms": 1, "id": "b", "do": [{"op": "log", "text": "b"}]}]}`

func TestAFaultInTheLoopFailsThatCaseAlone(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	type run = func(context.Context, func(looptest.Loop))
	for want, fault := range map[string]run{
		"no end within 200ms":  func(context.Context, func(looptest.Loop)) { <-release },
		"panic: in the loop":   func(context.Context, func(looptest.Loop)) { panic("in the loop") },
		"without calling main": func(context.Context, func(looptest.Loop)) {},
		"with a nil loop":      func(_ context.Context, main func(looptest.Loop)) { main(nil) },
		"runtime.Goexit":       func(context.Context, func(looptest.Loop)) { runtime.Goexit() },
		"panic: on its goroutine": func(ctx context.Context, main func(looptest.Loop)) {
			go main(timeouts(func(func()) { panic("on its goroutine") }))
			<-ctx.Done()
		},
		"used before its op has run": func(_ context.Context, main func(looptest.Loop)) {
			main(timeouts(func(fn func()) { fn() }))
		},
	} {
		calls := make(chan run, 1)
		calls <- fault
		runner := looptest.Runner(func(ctx context.Context, main func(looptest.Loop)) error {
			select {
			case fault := <-calls:
				fault(ctx, main)
				return nil
			default:
				return runFIFO(ctx, main)
			}
		})
		timeout := time.Minute
		if strings.HasPrefix(want, "no end") {
			timeout = 200 * time.Millisecond
		}
		report, err := looptest.Check(t.Context(), runner, parse(t, clearsSibling), looptest.WithTimeout(timeout))
		require.NoError(t, err)
		assert.ErrorContains(t, report.Err(), want)
		report, err = looptest.Check(t.Context(), runner, parse(t, clearsSibling))
		require.NoError(t, err)
		assert.Equal(t, looptest.Passed, report[0].Status, want)
	}
}

func TestUnsupportedStandsEvenIfTheLoopThenHangs(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	deaf := looptest.Runner(func(_ context.Context, main func(looptest.Loop)) error {
		main(new(fifo))
		<-release
		return nil
	})
	report, err := looptest.Check(t.Context(), deaf, []*looptest.Scenario{recorded("phase-order")}, nil)
	require.NoError(t, err)
	assert.Equal(t, looptest.Unsupported, report[0].Status)
}

// prints is a subject that prints its lines, whatever the scenario.
type prints []string

func (p prints) Run(_ context.Context, _ *looptest.Scenario, emit func(string)) error {
	for _, line := range p {
		emit(line)
	}
	return nil
}

func recorded(name string) (found *looptest.Scenario) {
	for _, s := range append(looptest.Cases(), looptest.LibuvCases()...) {
		if s.Name == name {
			found = s
		}
	}
	return found
}

func TestADifferenceNamesItsRule(t *testing.T) {
	for _, c := range []struct{ name, got, rule string }{
		{"phase-order", "poll,microtask,tick", `"tick", from a tick, comes before "microtask", from a microtask: a checkpoint runs all ticks before`},
		{"phase-order", "tick,poll", "code runs to its end"},
		{"phase-order", "poll,tick,check,microtask", "every callback is followed by a checkpoint"},
		{"phase-order", "poll,tick,microtask,close,check", "one batch of immediates, close callbacks"},
		{"phase-order", "poll,tick,microtask,check,timers", `"close", from a close callback, is missing`},
		{"phase-order", "poll,poll", `"poll", from an I/O callback, must not appear here`},
		{"phase-order", "Debugger attached", "only the lines of logs and reports"},
		{"two-sleeping-loops", "left 1,right 1,main,right 2,left 2", "timers of one delay"},
		{"empty-race-and-all-settled", "race fulfilled []", "with no inputs stays pending"},
		{"combinators-keep-the-order-of-inputs", "allSettled fulfilled []", "wrong value: allSettled waits for every input"},
		{"any-and-all-settled", "step 1", "is missing: any takes the first value"},
		{"rejection-handled-late-once", "unhandledRejection boom,first,second,rejectionHandled boom", "every checkpoint ends by reporting rejections"},
		{"unhandled-rejection-after-close", "timeout,unhandledRejection boom", "every checkpoint ends by reporting rejections"},
		{"exit-listener-added-at-exit", "first,second,never", "the listeners that were added before it"},
		{"handle-phase-order", "prepare,idle", "a turn runs idle, prepare, async"},
		{"handles-close-in-reverse", "closed a,closed b,closed c", "last closed first"},
		{"stop-before-run", "timer,uv_run alive", "callbacks run only inside uv_run"},
		{"nowait-never-waits", "prepare,check,uv_run done", `"uv_run done" is wrong here`},
	} {
		report, err := looptest.Check(t.Context(), prints(strings.Split(c.got, ",")), []*looptest.Scenario{recorded(c.name)})
		require.NoError(t, err)
		assert.Contains(t, report[0].Rule, c.rule)
	}
}

func TestTheRuleAfterATimersThrowFitsTheNextDelay(t *testing.T) {
	for delay, rule := range map[string]string{"2": "of the same delay runs before", "3": "of any delay runs before"} {
		scenarios, err := looptest.Parse("throw.json", []byte(`{"main": [
			{"op": "interval", "ms": 2, "times": 1, "do": [
				{"op": "microtask", "do": [{"op": "log", "text": "microtask"}]}, {"op": "throw", "reason": "boom"}]},
			{"op": "timeout", "ms": `+delay+`, "do": [{"op": "log", "text": "timer"}]},
			{"op": "busy", "ms": 5}
		], "expect": ["uncaughtException boom", "timer", "microtask"]}`))
		require.NoError(t, err)
		report, err := looptest.Check(t.Context(), prints{"uncaughtException boom", "microtask", "timer"}, scenarios)
		require.NoError(t, err)
		assert.Contains(t, report[0].Rule, rule)
	}
}

func TestALongDifferenceIsShownAroundItsFirstLine(t *testing.T) {
	s := parse(t, `{"main": []}`)[0]
	s.Expect = strings.Split(strings.Repeat("same,", 99)+"same", ",")
	got := append(prints{}, s.Expect...)
	got[49], got[50] = "\x1b[2J\t", strings.Repeat("é", 1000)
	report, err := looptest.Check(t.Context(), got, []*looptest.Scenario{s})
	require.NoError(t, err)
	assert.Regexp(t, `(?s)got\n +42  same  same\n.*\n  >  50  same  "\\x1b\[2J\\t"\n +51  same  é{59}…\n.* 58  same  same\n +and 42 more$`, report[0].String())
}

func TestLongLinesAreShownWhereTheyPart(t *testing.T) {
	s, same := parse(t, `{"main": []}`)[0], strings.Repeat("é", 100)
	s.Expect = []string{same + "a"}
	report, err := looptest.Check(t.Context(), prints{same + "b"}, []*looptest.Scenario{s})
	require.NoError(t, err)
	assert.Regexp(t, `got "…é{20}b", want "…é{20}a"`, report[0].String())
}

func TestEachLevelNeedsItsRunner(t *testing.T) {
	report, err := looptest.Check(t.Context(), looptest.Runner(runFIFO), looptest.LibuvCases())
	require.NoError(t, err)
	assert.Equal(t, len(report), report.Count(looptest.Unsupported))
	assert.ErrorIs(t, looptest.LibuvRunner(nil).Run(t.Context(), recorded("phase-order"), nil), errors.ErrUnsupported)
	_, err = looptest.Fuzz(t.Context(), looptest.LibuvRunner(nil), prints{}, 1, 3)
	assert.ErrorContains(t, err, "supports none of the scenarios: seed-3: Node's level needs a looptest.Runner")
	_, err = recorded("stop-before-run").JavaScript()
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}

func TestMisuseIsAnError(t *testing.T) {
	check := func(ctx context.Context, subject looptest.Subject, scenarios []*looptest.Scenario, opts ...looptest.Option) error {
		_, err := looptest.Check(ctx, subject, scenarios, opts...)
		return err
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, check(cancelled, prints{}, looptest.Cases()), context.Canceled)
	assert.ErrorContains(t, check(t.Context(), nil, looptest.Cases()), "the subject is nil")
	assert.ErrorContains(t, check(t.Context(), prints{}, nil), "no scenarios")
	assert.ErrorContains(t, check(t.Context(), prints{}, looptest.Cases(), looptest.WithTimeout(0)), "above zero")
	assert.ErrorContains(t, check(t.Context(), looptest.Command(filepath.Join(t.TempDir(), "absent")), looptest.Cases()), "cannot run")
}

func TestSubtestsPassFailAndSkip(t *testing.T) {
	if os.Getenv("LOOPTEST_CHILD") != "" {
		looptest.Test(t, looptest.Runner(runFIFO), looptest.Cases())
		return
	}
	child := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("GOUV_EXECUTABLE"), os.Args[0]), "-test.v", "-test.run="+t.Name()+"/^(clear-sibling-timer|phase-order|overdue-timers.*)$")
	child.Env = append(os.Environ(), "LOOPTEST_CHILD=1")
	output, err := child.Output()
	assert.ErrorAs(t, err, new(*exec.ExitError))
	assert.Regexp(t, `PASS: \w+/clear-sibling-timer .*\n.*FAIL: \w+/overdue-timers.*\n.*SKIP: \w+/phase-order `, string(output))
}

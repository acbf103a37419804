package looptest

import (
	"context"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// noTimers is a loop for checks that schedule nothing.
type noTimers struct{ Loop }

func runMainOnly(_ context.Context, main func(Loop)) error {
	main(noTimers{})
	return nil
}

func checkOf(main func(*checkRun)) *Scenario {
	return &Scenario{Name: "name", About: "The rule.", Place: Place{File: "name"}, Expect: []string{passedLine}, check: main}
}

func TestACheckIsTriedAgainOnlyWhileLoadCouldExplainItsFailure(t *testing.T) {
	for name, c := range map[string]struct {
		main     func(*checkRun)
		attempts int
		report   string
	}{
		"a pass":               {func(*checkRun) {}, 1, "passed"},
		"a certain failure":    {func(t *checkRun) { t.require(false, "lost") }, 1, "FAIL name\n  found: lost\n  rule: The rule."},
		"a miss each time":     {func(t *checkRun) { t.miss(noStall, "late") }, maxUnexplained, "FAIL name\n  found: late, and none of 6 attempts passed\n  rule: The rule."},
		"a miss that is small": {func(t *checkRun) { t.miss(0, "late") }, maxAttempts, "passed"},
		"a miss that goes away": {func(t *checkRun) {
			if t.attempt < maxUnexplained {
				t.miss(noStall, "late")
			}
		}, maxUnexplained, "passed"},
		"a failure at the end": {func(t *checkRun) { t.atEnd = func() { t.require(false, "lost") } }, 1, "FAIL name\n  found: lost\n  rule: The rule."},
		"a missing feature":    {func(t *checkRun) { t.tick(noop) }, 1, "unsupported: it needs looptest.Ticks: unsupported operation"},
	} {
		attempts := 0
		report, err := Check(t.Context(), Runner(runMainOnly), []*Scenario{checkOf(func(t *checkRun) {
			attempts++
			c.main(t)
		})})
		require.NoError(t, err, name)
		assert.Equal(t, c.report, report[0].String(), name)
		assert.Equal(t, c.attempts, attempts, name)
	}
}

func TestASingleRunOfACheckIgnoresAMissOfTiming(t *testing.T) {
	trace, err := checkOf(func(t *checkRun) { t.miss(noStall, "late") }).Trace(t.Context(), runMainOnly)
	require.NoError(t, err)
	assert.Equal(t, []string{passedLine}, trace)
}

func TestACheckMayWaitForLongerThanTheTimeout(t *testing.T) {
	slow := checkOf(func(t *checkRun) { t.block(20 * ms) })
	report, err := Check(t.Context(), Runner(runMainOnly), []*Scenario{slow}, WithTimeout(time.Nanosecond))
	require.NoError(t, err)
	assert.Equal(t, Passed, report[0].Status)
}

// silent is a subject that reads a scenario's ops for itself.
type silent struct{}

func (silent) Run(context.Context, *Scenario, func(string)) error { return nil }

func TestChecksNeedARunner(t *testing.T) {
	for _, subject := range []Subject{silent{}, LibuvRunner(nil)} {
		report, err := Check(t.Context(), subject, checks())
		require.NoError(t, err)
		assert.Equal(t, len(report), report.Count(Unsupported))
	}
}

func TestEachCaseHasANameOfItsOwnAndARule(t *testing.T) {
	seen := map[string]bool{}
	for _, s := range Cases() {
		assert.False(t, seen[s.Name], s.Name)
		assert.NotEmpty(t, s.About, s.Name)
		seen[s.Name] = true
	}
}

// slowLoop has correct timers, but each call of SetTimeout takes a while, as it
// does on a loaded machine if it has to wake another thread.
type slowLoop struct{ due map[*func()]time.Time }

type slowTimer struct {
	loop slowLoop
	fn   *func()
}

func (l slowLoop) SetTimeout(d time.Duration, fn func()) Scheduled {
	l.due[&fn] = time.Now().Add(d)
	time.Sleep(35 * ms)
	return slowTimer{l, &fn}
}

func (t slowTimer) Stop() bool {
	_, pending := t.loop.due[t.fn]
	delete(t.loop.due, t.fn)
	return pending
}

func runSlowLoop(ctx context.Context, main func(Loop)) error {
	l := slowLoop{map[*func()]time.Time{}}
	main(l)
	for len(l.due) > 0 && ctx.Err() == nil {
		first := slices.MinFunc(slices.Collect(maps.Keys(l.due)), func(a, b *func()) int { return l.due[a].Compare(l.due[b]) })
		time.Sleep(time.Until(l.due[first]))
		delete(l.due, first)
		(*first)()
	}
	return nil
}

func TestATimerIsNotLateWhileTheCheckItselfKeepsTheLoopBusy(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a timer of three seconds")
	}
	cases := slices.DeleteFunc(checks(), func(s *Scenario) bool { return s.Name != "timers-wait-for-their-delay" })
	Test(t, Runner(runSlowLoop), cases, WithTimeout(time.Minute))
}

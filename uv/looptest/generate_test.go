package looptest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func withoutPlaces(main []*op) []*op {
	return rewrite(main, func(_, clone *op) []*op {
		clone.place = Place{}
		if len(clone.of) == 0 {
			clone.of = nil
		}
		return []*op{clone}
	})
}

func TestPrintedScenariosReadBackTheSame(t *testing.T) {
	scenarios := slices.DeleteFunc(slices.Concat(Cases(), LibuvCases()), (*Scenario).IsCheck)
	for seed := range uint64(30) {
		scenarios = append(scenarios, Generate(seed))
	}
	for _, s := range scenarios {
		line, err := s.MarshalJSON()
		require.NoError(t, err)
		assert.NotContains(t, string(line), "\n")
		want := *s
		want.Place, want.random, want.main = Place{}, false, withoutPlaces(s.main)
		for _, text := range []string{string(line), s.JSON()} {
			got := *mustParse("s.json", []byte(text))[0]
			got.Place, got.main = Place{}, withoutPlaces(got.main)
			assert.Equal(t, want, got)
		}
	}
}

func TestGeneratedScenariosAreRepeatableAndUseEveryOpWithNoRace(t *testing.T) {
	assert.Equal(t, Generate(7).JSON(), Generate(7).JSON())
	assert.NotEqual(t, Generate(7).main, Generate(8).main)
	used := map[string]bool{}
	for seed := range uint64(500) {
		s := Generate(seed)
		require.Zero(t, races(s), "seed %d", seed)
		walk(s.main, nil, func(o, _ *op) { used[o.name] = true })
	}
	for name := range shapes {
		assert.Equal(t, !(&op{name: name}).isLibuv(), used[name], name)
	}
}

func TestAFeatureThatIsLeftOutNeverAppears(t *testing.T) {
	for _, feature := range Features() {
		for seed := range uint64(50) {
			assert.False(t, Generate(seed, feature).usesAny([]Feature{feature}), "%s, seed %d", feature, seed)
		}
	}
	assert.False(t, Generate(1, Features()...).usesAny(Features()))
}

// simulated is a subject that is one function of the scenario.
type simulated func(ctx context.Context, s *Scenario) error

func (fn simulated) Run(ctx context.Context, s *Scenario, _ func(string)) error { return fn(ctx, s) }

func TestFuzzUsesOnlyWhatALoopHas(t *testing.T) {
	silent := simulated(func(context.Context, *Scenario) error { return nil })
	partial := simulated(func(_ context.Context, s *Scenario) error {
		if s.usesAny([]Feature{"tick", "throw"}) {
			return errors.ErrUnsupported
		}
		return nil
	})
	report, err := Fuzz(t.Context(), partial, silent, 1, 20, Without("io"))
	require.NoError(t, err)
	assert.Equal(t, FuzzReport{Passed: 20, Without: []Feature{"io", "throw", "tick"}}, report)

	_, err = Fuzz(t.Context(), silent, partial, 1, 20)
	assert.ErrorContains(t, err, "the reference gives no trace for seed-1")
}

func TestShrinkingACrashKeepsTheWaitThatOrdersItsTimer(t *testing.T) {
	silent := simulated(func(context.Context, *Scenario) error { return nil })
	crashes := simulated(func(_ context.Context, s *Scenario) error {
		if len(s.main) > 1 && strings.Contains(s.JSON(), `"timeout"`) {
			panic("a timer")
		}
		return nil
	})
	s := mustParse("s.json", []byte(`{"main": [{"op": "log", "text": "a"},
		{"op": "timeout", "ms": 1, "do": [{"op": "log", "text": "b"}]}, {"op": "busy", "ms": 2}]}`))[0]
	before := s.JSON()
	result, err := Shrink(t.Context(), crashes, silent, s)
	require.NoError(t, err)
	assert.ErrorContains(t, result.Err, "panic: a timer")
	require.Equal(t, 2, result.Scenario.Ops())
	assert.Equal(t, "busy", result.Scenario.main[1].name)
	assert.Equal(t, before, s.JSON())
}

package events_test

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/uv/events"
)

func Example() {
	var joined events.Emitter[string]
	greeter := joined.On(func(name string) { fmt.Println("hello,", name) })
	joined.Once(func(name string) { fmt.Println(name, "came first") })

	joined.Emit("node")
	joined.Emit("go")
	joined.Off(greeter)
	fmt.Println(joined.Emit("nobody"))
	// Output:
	// hello, node
	// node came first
	// hello, go
	// false
}

func TestAOnceListenerRunsOnceEvenIfAnEarlierOneEmitsAgain(t *testing.T) {
	var e events.Emitter[int]
	var got []int
	e.On(func(depth int) {
		if depth == 0 {
			e.Emit(1)
		}
	})
	e.Once(func(depth int) { got = append(got, depth) })
	e.Emit(0)
	assert.Equal(t, []int{1}, got)
	assert.Equal(t, 1, e.Len())
}

func TestOffKnowsItsOwnListeners(t *testing.T) {
	var e, other events.Emitter[int]
	listener := e.On(func(int) {})
	assert.False(t, other.Off(listener))
	assert.False(t, e.Off(events.Listener[int]{}))
	assert.True(t, e.Off(listener))
	assert.False(t, e.Off(listener))
	assert.PanicsWithError(t, "events: nil listener", func() { e.On(nil) })
	assert.Zero(t, e.Len())
}

func TestChangesDuringEmitAgreeWithASlice(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var e events.Emitter[*[]int]
	e.SetLimit(0)
	var model []int
	var listeners []events.Listener[*[]int]
	var change func()
	change = func() {
		switch id := len(listeners); {
		case random.IntN(200) == 0:
			e.Clear()
			model = nil
		case len(model) > random.IntN(30):
			i := random.IntN(len(model))
			require.True(t, e.Off(listeners[model[i]]))
			model = slices.Delete(model, i, i+1)
		default:
			model = append(model, id)
			listeners = append(listeners, e.On(func(called *[]int) {
				*called = append(*called, id)
				change()
			}))
		}
	}
	for range 500 {
		change()
		want, called := append([]int{}, model...), []int{}
		require.Equal(t, len(want) > 0, e.Emit(&called))
		require.Equal(t, want, called)
		require.Equal(t, len(model), e.Len())
	}
}

func TestItWarnsOncePastTheLimit(t *testing.T) {
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	warnings := func(e *events.Emitter[int], listeners int) int {
		log.Reset()
		for range listeners {
			e.On(func(int) {})
		}
		return strings.Count(log.String(), "\n")
	}

	var e, low, unlimited events.Emitter[int]
	assert.Equal(t, 0, warnings(&e, 10))
	assert.Equal(t, 1, warnings(&e, 5))
	assert.Contains(t, log.String(), "listeners=11 limit=10")
	low.SetLimit(1)
	assert.Equal(t, 1, warnings(&low, 2))
	unlimited.SetLimit(0)
	assert.Equal(t, 0, warnings(&unlimited, 100))
}

func TestAPrependedListenerComesFirst(t *testing.T) {
	var e events.Emitter[int]
	var heard []string
	hear := func(name string) func(int) { return func(int) { heard = append(heard, name) } }
	e.Prepend(hear("c"))
	e.On(hear("d"))
	e.Prepend(hear("b"))
	e.PrependOnce(hear("a"))
	e.Emit(0)
	e.Emit(0)
	assert.Equal(t, []string{"a", "b", "c", "d", "b", "c", "d"}, heard)
}

package coro

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.uber.org/goleak"
)

func ExampleRun() {
	fmt.Println("exited:", Run(runtime.Goexit))
	// Output: exited: true
}

func TestRunReportsGoexit(t *testing.T) {
	defer goleak.VerifyNone(t)
	deferred := false
	assert.False(t, Run(func() {}))
	assert.True(t, Run(func() {
		defer func() { deferred = true }()
		runtime.Goexit()
	}))
	assert.True(t, deferred)
}

// Random switches shuffle the goroutines over the slots, so that a coroutine
// ends with any other, or the driver, parked on its iterator in either way.
func TestControlAlwaysReachesItsTarget(t *testing.T) {
	defer goleak.VerifyNone(t)
	for seed := range uint64(300) {
		if seed%2 == 0 {
			runtime.LockOSThread()
		}
		var (
			random   = rand.New(rand.NewPCG(seed, 0))
			group    Group
			driver   Coroutine
			live     []*Coroutine
			expected *Coroutine
		)
		choose := func() *Coroutine {
			expected = &driver
			if len(live) > 0 && random.IntN(5) > 0 {
				expected = live[random.IntN(len(live))]
			}
			return expected
		}
		for range 1 + random.IntN(6) {
			c, exits := new(Coroutine), random.IntN(2) == 0
			live = append(live, c)
			group.Init(c, func() {
				for assert.Same(t, expected, c) && random.IntN(6) > 0 {
					group.Switch(c, choose())
				}
				if exits {
					runtime.Goexit()
				}
			}, func(exited bool) *Coroutine {
				assert.Equal(t, exits, exited)
				live = slices.DeleteFunc(live, func(other *Coroutine) bool { return other == c })
				return choose()
			})
		}
		for len(live) > 0 {
			group.Switch(&driver, choose())
			assert.Same(t, expected, &driver)
		}
		runtime.UnlockOSThread()
	}
}

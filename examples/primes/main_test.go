package main

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

func TestItCountsPrimes(t *testing.T) {
	testkit.NoLeaks(t)
	for below, want := range map[int]string{0: "0 primes below 0\n", 3: "1 primes below 3\n", 100_000: "9592 primes below 100000\n"} {
		var out strings.Builder
		require.NoError(t, uv.Run(func(l *uv.Loop) { report(l, &out, below, time.Hour) }))
		assert.Equal(t, want, out.String())
	}
}

// A stopper stops its loop once the timer has reported three different counts.
type stopper struct {
	loop   *uv.Loop
	counts map[string]bool
}

func (s stopper) Write(line []byte) (int, error) {
	_, count, _ := strings.Cut(string(line), ": ")
	if s.counts[count] = true; len(s.counts) == 3 {
		s.loop.Stop()
	}
	return len(line), nil
}

func TestTheTimerRunsWhileTheWorkerNeverRests(t *testing.T) {
	testkit.NoLeaks(t)
	counts := map[string]bool{}
	require.NoError(t, uv.Run(func(l *uv.Loop) { report(l, stopper{l, counts}, math.MaxInt, time.Millisecond) }))
	assert.Len(t, counts, 3)
	for count := range counts {
		assert.Regexp(t, `^\d+ so far\n$`, count)
	}
}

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

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestItCountsPrimes(t *testing.T) {
	output := testkit.Must(testkit.Program(t, "-below", "100000", "-every", "1h").Output())
	assert.Equal(t, "9592 primes below 100000\n", string(output))
}

// A stopper stops its loop once the timer has reported three different counts.
type stopper struct {
	loop   *uv.Loop
	counts map[string]bool
}

func (s stopper) Write(line []byte) (int, error) {
	_, count, _ := strings.Cut(string(line), ": ")
	s.counts[count] = true
	if len(s.counts) == 3 {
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

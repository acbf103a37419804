package monitor

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestHistogramAgreesWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var h Histogram
	var samples []time.Duration
	var sum time.Duration
	for range 5000 {
		d := time.Duration(math.Exp(random.Float64()*25)) * time.Microsecond // up to 20 hours
		h.record(d)
		samples, sum = append(samples, d), sum+d
	}
	slices.Sort(samples)
	for p := 1; p <= 100; p++ {
		want, got := samples[p*len(samples)/100-1], h.Percentile(float64(p))
		assert.GreaterOrEqual(t, got, want, p)
		assert.InEpsilon(t, want, got, 0.02, p)
	}
	assert.Equal(t, samples[0], h.Min())
	assert.Equal(t, h.Min(), h.Percentile(-5))
	assert.Equal(t, h.Max(), h.Percentile(500))
	assert.InEpsilon(t, sum/5000, h.Mean(), 0.02)

	earlier := h.without(Histogram{})
	h.record(100 * time.Microsecond)
	since := h.without(earlier)
	assert.EqualValues(t, 1, since.Count())
	assert.Equal(t, 100*time.Microsecond, since.Max())
	since.record(0)
	assert.Equal(t, "2 samples: min 0s, mean 50µs, p50 0s, p90 100µs, p99 100µs, max 100µs", since.String())

	empty := earlier.without(h)
	assert.Equal(t, []time.Duration{0, 0, 0}, []time.Duration{empty.Min(), empty.Mean(), empty.Max()})
}

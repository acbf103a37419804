package monitor

import (
	"encoding/json"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"time"
)

// A Histogram is a distribution of durations. It rounds each down to a
// microsecond, and then up by less than 2%. The zero value is empty, and all its
// figures are zero.
type Histogram struct {
	counts []uint64 // by bucket
}

// Each doubling of the duration has 1<<precision buckets.
const precision = 6

func bucketOf(d time.Duration) int {
	micros := uint64(d / time.Microsecond)
	dropped := max(bits.Len64(micros)-precision-1, 0)
	return dropped<<precision + int(micros>>dropped)
}

func longestIn(bucket int) time.Duration {
	dropped := max(bucket>>precision-1, 0)
	return (time.Duration(bucket-dropped<<precision+1)<<dropped - 1) * time.Microsecond
}

func (h *Histogram) record(d time.Duration) {
	bucket := bucketOf(d)
	if missing := bucket + 1 - len(h.counts); missing > 0 {
		h.counts = append(h.counts, make([]uint64, missing)...)
	}
	h.counts[bucket]++
}

// without returns a copy of h that lacks the samples of an earlier one.
func (h Histogram) without(earlier Histogram) Histogram {
	counts := slices.Clone(h.counts)
	for bucket := range min(len(counts), len(earlier.counts)) {
		counts[bucket] -= min(earlier.counts[bucket], counts[bucket])
	}
	return Histogram{counts}
}

// Count returns the number of samples.
func (h Histogram) Count() (count uint64) {
	for _, n := range h.counts {
		count += n
	}
	return count
}

// Percentile returns the least duration that p percent of the samples do not
// exceed. p is brought within 0 to 100.
func (h Histogram) Percentile(p float64) (d time.Duration) {
	rank := max(math.Ceil(p*float64(h.Count())/100), 1)
	for bucket, n := range h.counts {
		if n == 0 {
			continue
		}
		d, rank = longestIn(bucket), rank-float64(n)
		if rank <= 0 {
			break
		}
	}
	return d
}

// Min returns the shortest sample.
func (h Histogram) Min() time.Duration { return h.Percentile(0) }

// Max returns the longest sample.
func (h Histogram) Max() time.Duration { return h.Percentile(100) }

// Mean returns the average of the samples.
func (h Histogram) Mean() time.Duration {
	var sum float64
	for bucket, n := range h.counts {
		sum += float64(n) * float64(longestIn(bucket))
	}
	return time.Duration(sum / float64(max(h.Count(), 1)))
}

// String formats h as "200 samples: min 0s, mean 90µs, p50 12µs, p90 80µs, p99 2ms, max 9ms".
func (h Histogram) String() string {
	return fmt.Sprintf("%d samples: min %v, mean %v, p50 %v, p90 %v, p99 %v, max %v",
		h.Count(), h.Min(), h.Mean().Round(time.Microsecond), h.Percentile(50), h.Percentile(90), h.Percentile(99), h.Max())
}

// MarshalJSON gives the count, and in seconds the min, mean, p50, p90, p99 and max.
func (h Histogram) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]float64{
		"count": float64(h.Count()),
		"min":   h.Min().Seconds(),
		"mean":  h.Mean().Seconds(),
		"p50":   h.Percentile(50).Seconds(),
		"p90":   h.Percentile(90).Seconds(),
		"p99":   h.Percentile(99).Seconds(),
		"max":   h.Max().Seconds(),
	})
}

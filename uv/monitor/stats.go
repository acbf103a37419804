package monitor

import (
	"encoding/json"
	"time"
)

// Stats is one reading of a [Meter].
type Stats struct {
	// Delay is how late the loop has been for a timer that is due at every step of
	// the meter's resolution. A long stall counts once for each step that it spans,
	// so a percentile is a share of the time.
	Delay Histogram
	// Overdue is how late the loop is for the next step. It shows a stall that is
	// still going on, which Delay does not have yet.
	Overdue time.Duration
	// Elapsed is the time measured, and Idle the part of it that the loop spent
	// waiting for events.
	Elapsed, Idle time.Duration
	// Pool is the state of the thread pool at the reading.
	Pool Pool
}

// Pool is the state of libuv's thread pool, which all loops share.
type Pool struct {
	Threads int `json:"threads"`
	// Pending counts the jobs, file operations and lookups that have yet to call
	// back.
	Pending int `json:"pending"`
	// Queued is the depth of the queue: those pending beyond the threads.
	Queued int `json:"queued"`
}

// Utilization returns the share of the time that the loop was not waiting, from
// 0 to 1, as Node's eventLoopUtilization does.
func (s Stats) Utilization() float64 {
	if s.Elapsed <= 0 {
		return 0
	}
	return min(max(1-s.Idle.Seconds()/s.Elapsed.Seconds(), 0), 1)
}

// Since returns the figures for the time between an earlier reading and s.
func (s Stats) Since(earlier Stats) Stats {
	s.Delay = s.Delay.without(earlier.Delay)
	s.Elapsed -= earlier.Elapsed
	s.Idle -= earlier.Idle
	return s
}

// MarshalJSON gives the figures with their durations in seconds.
func (s Stats) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Delay       Histogram `json:"delay"`
		Overdue     float64   `json:"overdue"`
		Elapsed     float64   `json:"elapsed"`
		Idle        float64   `json:"idle"`
		Utilization float64   `json:"utilization"`
		Pool        Pool      `json:"pool"`
	}{s.Delay, s.Overdue.Seconds(), s.Elapsed.Seconds(), s.Idle.Seconds(), s.Utilization(), s.Pool})
}

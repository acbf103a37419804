package sysinfo

// #include "uv.h"
import "C"

import (
	"math"
	"time"
)

// TimeOfDay wraps uv_gettimeofday: the wall clock, to the microsecond.
func TimeOfDay() (time.Time, error) {
	var now C.uv_timeval64_t
	err := check("uv_gettimeofday", C.uv_gettimeofday(&now))
	return time.Unix(int64(now.tv_sec), int64(now.tv_usec)*1000), err
}

// Realtime wraps uv_clock_gettime for the wall clock. It needs libuv 1.45.
func Realtime() (time.Time, error) {
	sinceEpoch, err := readClock(C.UV_CLOCK_REALTIME)
	return time.Unix(0, int64(sinceEpoch)), err
}

// Monotonic wraps uv_clock_gettime for the clock that never goes back, from an
// arbitrary moment. It needs libuv 1.45.
func Monotonic() (time.Duration, error) { return readClock(C.UV_CLOCK_MONOTONIC) }

func readClock(clock C.uv_clock_id) (time.Duration, error) {
	var now C.uv_timespec64_t
	err := since("uv_clock_gettime", 45, func() C.int { return C.uv_clock_gettime(clock, &now) })
	return time.Duration(now.tv_sec)*time.Second + time.Duration(now.tv_nsec), err
}

// Sleep wraps uv_sleep: it blocks the thread for d, rounded up to milliseconds.
func Sleep(d time.Duration) {
	for ; d > 0; d -= math.MaxInt32 * time.Millisecond {
		C.uv_sleep(C.uint(min((d-1)/time.Millisecond+1, math.MaxInt32)))
	}
}

package libuv

// #include "uv.h"
import "C"

import (
	"runtime"
	"time"
	"unsafe"

	"github.com/go-libuv/libuv/internal/uverr"
)

// A LoopOption is a uv_loop_option.
type LoopOption int

const (
	// BlockProfilingSignal blocks SIGPROF while the loop waits, which spares it
	// a profiler's wake-ups.
	BlockProfilingSignal LoopOption = C.UV_LOOP_BLOCK_SIGNAL
	// MeasureIdleTime has the loop count its [Loop.IdleTime].
	MeasureIdleTime LoopOption = C.UV_METRICS_IDLE_TIME
	// UseIOUringSQPoll allows file operations through io_uring on Linux, if
	// UV_USE_IO_URING is set too. It needs libuv 1.49.
	UseIOUringSQPoll LoopOption = C.GOUV_LOOP_USE_IO_URING_SQPOLL
)

// Configure wraps uv_loop_configure. Call it before the loop first runs.
func (l *Loop) Configure(option LoopOption) error {
	const op = "uv_loop_configure"
	if option == UseIOUringSQPoll {
		if err := uverr.Require(op, 49); err != nil {
			return err
		}
	}
	return l.core().Do(op, func(loop unsafe.Pointer) Errno {
		return Errno(C.gouv_loop_configure((*C.uv_loop_t)(loop), C.int(option)))
	})
}

// IdleTime wraps uv_metrics_idle_time: the time that the loop has spent waiting
// since [MeasureIdleTime] was set.
func (l *Loop) IdleTime() (idle time.Duration) {
	uverr.Must(l.do("uv_metrics_idle_time", func(*C.uv_loop_t) { idle = l.core().IdleTime() }))
	return idle
}

// Metrics is a uv_metrics_t.
type Metrics struct {
	Turns         uint64
	Events        uint64 // that the poller has delivered
	EventsWaiting uint64 // of those, the ones that were ready when it was asked
}

// Metrics wraps uv_metrics_info. It needs libuv 1.45.
func (l *Loop) Metrics() (Metrics, error) {
	const op = "uv_metrics_info"
	var m C.uv_metrics_t
	err := uverr.Require(op, 45)
	if err == nil {
		err = l.do(op, func(loop *C.uv_loop_t) { C.uv_metrics_info(loop, &m) })
	}
	return Metrics{uint64(m.loop_count), uint64(m.events), uint64(m.events_waiting)}, err
}

// BackendFD wraps uv_backend_fd: the poller's descriptor, which is readable when
// the loop has events. It is the loop's, and valid until the loop is closed.
// Windows has none.
func (l *Loop) BackendFD() (fd uintptr, err error) {
	const op = "uv_backend_fd"
	if runtime.GOOS == "windows" {
		return 0, uverr.Unsupported(op, "a descriptor for the poller")
	}
	err = l.do(op, func(loop *C.uv_loop_t) { fd = uintptr(C.uv_backend_fd(loop)) })
	return fd, err
}

// BackendTimeout wraps uv_backend_timeout: how long the next poll may wait. It
// is negative if there is no limit.
func (l *Loop) BackendTimeout() (timeout time.Duration) {
	uverr.Must(l.do("uv_backend_timeout", func(loop *C.uv_loop_t) {
		l.core().Flush()
		timeout = time.Duration(C.uv_backend_timeout(loop)) * time.Millisecond
	}))
	return timeout
}

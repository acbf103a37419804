package sysinfo

// #include "uv.h"
import "C"

import (
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/go-libuv/libuv"
)

// Pid wraps uv_os_getpid.
func Pid() int { return int(C.uv_os_getpid()) }

// ParentPid wraps uv_os_getppid.
func ParentPid() int { return int(C.uv_os_getppid()) }

// Executable wraps uv_exepath.
func Executable() (string, error) {
	return text("uv_exepath", func(buffer *C.char, size *C.size_t) C.int {
		// This one cuts the path short rather than fail.
		capacity := *size
		status := C.uv_exepath(buffer, size)
		if status == 0 && *size+1 >= capacity {
			*size = 2 * capacity
			return C.UV_ENOBUFS
		}
		return status
	})
}

// Cwd wraps uv_cwd.
func Cwd() (string, error) {
	return text("uv_cwd", func(buffer *C.char, size *C.size_t) C.int { return C.uv_cwd(buffer, size) })
}

// Chdir wraps uv_chdir.
func Chdir(dir string) error {
	const op = "uv_chdir"
	return withText(op, dir, func(dir *C.char) error { return check(op, C.uv_chdir(dir)) })
}

// The usual priorities, which are nice values.
const (
	PriorityLow         = C.UV_PRIORITY_LOW
	PriorityBelowNormal = C.UV_PRIORITY_BELOW_NORMAL
	PriorityNormal      = C.UV_PRIORITY_NORMAL
	PriorityAboveNormal = C.UV_PRIORITY_ABOVE_NORMAL
	PriorityHigh        = C.UV_PRIORITY_HIGH
	PriorityHighest     = C.UV_PRIORITY_HIGHEST
)

// Priority wraps uv_os_getpriority. On Linux a priority belongs to one thread,
// and a process's id names its first.
func Priority(pid int) (int, error) {
	priority, status := C.int(0), C.int(C.UV_ESRCH)
	if fits[C.uv_pid_t](pid) {
		status = C.uv_os_getpriority(C.uv_pid_t(pid), &priority)
	}
	return int(priority), check("uv_os_getpriority", status)
}

// SetPriority wraps uv_os_setpriority.
func SetPriority(pid, priority int) error {
	status := C.int(C.UV_EINVAL)
	if fits[C.uv_pid_t](pid) && fits[C.int](priority) {
		status = C.uv_os_setpriority(C.uv_pid_t(pid), C.int(priority))
	}
	return check("uv_os_setpriority", status)
}

// ResidentMemory wraps uv_resident_set_memory, in bytes.
func ResidentMemory() (uint64, error) {
	if runtime.GOOS == "linux" && !libuv.Version().AtLeast(1, 49) {
		// libuv would misread /proc if the program's name, or its title, had a ")".
		var size, resident uint64
		pages, _ := os.ReadFile("/proc/self/statm")
		if _, err := fmt.Sscan(string(pages), &size, &resident); err == nil {
			return resident * uint64(os.Getpagesize()), nil
		}
	}
	var bytes C.size_t
	err := check("uv_resident_set_memory", C.uv_resident_set_memory(&bytes))
	return uint64(bytes), err
}

// Usage is a uv_rusage_t. A system leaves zero what it does not count.
type Usage struct {
	UserTime, SystemTime                            time.Duration
	MaxResidentKiB                                  uint64
	SharedSize, UnsharedData, UnsharedStack         uint64
	MinorFaults, MajorFaults, Swaps                 uint64
	BlocksIn, BlocksOut                             uint64
	MessagesSent, MessagesReceived                  uint64
	Signals, VoluntarySwitches, InvoluntarySwitches uint64
}

// ProcessUsage wraps uv_getrusage.
func ProcessUsage() (Usage, error) {
	var usage C.uv_rusage_t
	err := check("uv_getrusage", C.uv_getrusage(&usage))
	return usageOf(&usage), err
}

// ThreadUsage wraps uv_getrusage_thread. In a callback, the thread is the loop's.
// It needs libuv 1.50.
func ThreadUsage() (Usage, error) {
	var usage C.uv_rusage_t
	err := since("uv_getrusage_thread", 50, func() C.int { return C.uv_getrusage_thread(&usage) })
	return usageOf(&usage), err
}

func usageOf(u *C.uv_rusage_t) Usage {
	duration := func(t C.uv_timeval_t) time.Duration {
		return time.Duration(t.tv_sec)*time.Second + time.Duration(t.tv_usec)*time.Microsecond
	}
	if runtime.GOOS == "darwin" && !libuv.Version().AtLeast(1, 45) {
		u.ru_maxrss /= 1024 // it passes the system's bytes on
	}
	return Usage{
		duration(u.ru_utime), duration(u.ru_stime),
		uint64(u.ru_maxrss),
		uint64(u.ru_ixrss), uint64(u.ru_idrss), uint64(u.ru_isrss),
		uint64(u.ru_minflt), uint64(u.ru_majflt), uint64(u.ru_nswap),
		uint64(u.ru_inblock), uint64(u.ru_oublock),
		uint64(u.ru_msgsnd), uint64(u.ru_msgrcv),
		uint64(u.ru_nsignals), uint64(u.ru_nvcsw), uint64(u.ru_nivcsw),
	}
}

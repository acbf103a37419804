package sysinfo

// #include "uv.h"
import "C"

import "time"

// Hostname wraps uv_os_gethostname.
func Hostname() (string, error) {
	return text("uv_os_gethostname", func(buffer *C.char, size *C.size_t) C.int { return C.uv_os_gethostname(buffer, size) })
}

// Kernel is a uv_utsname_t.
type Kernel struct{ Name, Release, Version, Machine string }

// Uname wraps uv_os_uname.
func Uname() (Kernel, error) {
	var u C.uv_utsname_t
	err := check("uv_os_uname", C.uv_os_uname(&u))
	return Kernel{C.GoString(&u.sysname[0]), C.GoString(&u.release[0]), C.GoString(&u.version[0]), C.GoString(&u.machine[0])}, err
}

// Uptime wraps uv_uptime: the time since the system started.
func Uptime() (time.Duration, error) {
	var seconds C.double
	err := check("uv_uptime", C.uv_uptime(&seconds))
	return time.Duration(float64(seconds) * float64(time.Second)), err
}

// LoadAverage wraps uv_loadavg: the load over 1, 5 and 15 minutes.
func LoadAverage() [3]float64 {
	var load [3]C.double
	C.uv_loadavg(&load[0])
	return [3]float64{float64(load[0]), float64(load[1]), float64(load[2])}
}

// Parallelism wraps uv_available_parallelism: how many threads the process can
// run at once.
func Parallelism() int { return int(C.uv_available_parallelism()) }

// CPU is a uv_cpu_info_t. Its times count from the system's start.
type CPU struct {
	Model                         string
	MHz                           int
	User, Nice, System, Idle, IRQ time.Duration
}

// CPUs wraps uv_cpu_info.
func CPUs() ([]CPU, error) {
	var cpus *C.uv_cpu_info_t
	var count C.int
	if err := check("uv_cpu_info", C.uv_cpu_info(&cpus, &count)); err != nil {
		return nil, err
	}
	defer C.uv_free_cpu_info(cpus, count)
	ms := func(count C.uint64_t) time.Duration { return time.Duration(count) * time.Millisecond }
	return convertAll(cpus, count, func(cpu *C.uv_cpu_info_t) CPU {
		t := &cpu.cpu_times
		return CPU{C.GoString(cpu.model), int(cpu.speed), ms(t.user), ms(t.nice), ms(t.sys), ms(t.idle), ms(t.irq)}
	}), nil
}

// TotalMemory wraps uv_get_total_memory. Like the next three it is in bytes, and
// zero if unknown.
func TotalMemory() uint64 { return uint64(C.uv_get_total_memory()) }

// FreeMemory wraps uv_get_free_memory.
func FreeMemory() uint64 { return uint64(C.uv_get_free_memory()) }

// ConstrainedMemory wraps uv_get_constrained_memory: the process's limit, such as
// its cgroup's. With no limit it is zero or very large.
func ConstrainedMemory() uint64 { return uint64(C.uv_get_constrained_memory()) }

// AvailableMemory wraps uv_get_available_memory: what is free within that limit.
// It needs libuv 1.45.
func AvailableMemory() (bytes uint64, err error) {
	err = since("uv_get_available_memory", 45, func() C.int { bytes = uint64(C.uv_get_available_memory()); return 0 })
	return bytes, err
}

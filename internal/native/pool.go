package native

/*
#include <stdlib.h>
#include "uv.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
)

// MaxPoolSize is the largest pool that libuv makes.
const MaxPoolSize = 1024

const defaultPoolSize = 4

// ErrPoolStarted says that the pool's size can no longer change.
var ErrPoolStarted = errors.New("the thread pool has started; set its size before the first request")

var pool struct {
	sync.Mutex
	size    int // zero until set or started
	started atomic.Bool
}

// SetPoolSize sets the size that the pool will start with.
func SetPoolSize(threads int) error {
	const op = "SetPoolSize"
	if threads < 1 || threads > MaxPoolSize {
		return core.Refuse(op, fmt.Errorf("%d threads is outside 1 to %d", threads, MaxPoolSize))
	}
	pool.Lock()
	defer pool.Unlock()
	if pool.started.Load() {
		return &libuv.Error{Op: op, Code: libuv.EBUSY, Cause: ErrPoolStarted}
	}
	pool.size = threads
	return nil
}

// PoolSize returns the size that the pool has, or would start with.
func PoolSize() int {
	pool.Lock()
	defer pool.Unlock()
	if pool.size != 0 {
		return pool.size
	}
	return sizeFromEnvironment()
}

// sizeFromEnvironment reads UV_THREADPOOL_SIZE as libuv does.
func sizeFromEnvironment() int {
	setting, ok := os.LookupEnv("UV_THREADPOOL_SIZE")
	if !ok {
		return defaultPoolSize
	}
	text := C.CString(setting)
	defer C.free(unsafe.Pointer(text))
	return int(min(max(C.uint(C.atoi(text)), 1), MaxPoolSize))
}

// StartPool must precede every use of the pool, which libuv would otherwise start
// with the wrong size or signal mask.
func StartPool(op string) error {
	if pool.started.Load() {
		return nil
	}
	pool.Lock()
	defer pool.Unlock()
	if pool.started.Load() {
		return nil
	}
	size := sizeFromEnvironment()
	var override *C.char // setenv is not safe beside other threads, so avoid it if we can
	if pool.size != 0 && pool.size != size {
		size, override = pool.size, C.CString(strconv.Itoa(pool.size))
		defer C.free(unsafe.Pointer(override))
	}
	if err := core.Err(op, "", libuv.Errno(C.gouv_pool_start(override))); err != nil {
		return err
	}
	pool.size = size
	pool.started.Store(true)
	return nil
}

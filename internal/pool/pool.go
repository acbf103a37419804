// Package pool starts libuv's pool of threads, with the size that was asked for.
package pool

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
	"github.com/go-libuv/libuv/internal/uverr"
)

// MaxSize is the largest pool that libuv makes.
const MaxSize = 1024

const defaultSize = 4

// ErrStarted says that the pool's size can no longer change.
var ErrStarted = errors.New("the thread pool has started; set its size before the first request")

var pool struct {
	sync.Mutex
	size    int // zero until set or started
	started atomic.Bool
}

// SetSize sets the size that the pool will start with.
func SetSize(threads int) error {
	const op = "SetPoolSize"
	if threads < 1 || threads > MaxSize {
		return uverr.Refuse(op, fmt.Errorf("%d threads is outside 1 to %d", threads, MaxSize))
	}
	pool.Lock()
	defer pool.Unlock()
	if pool.started.Load() {
		return &libuv.Error{Op: op, Code: libuv.EBUSY, Cause: ErrStarted}
	}
	pool.size = threads
	return nil
}

// Size returns the size that the pool has, or would start with.
func Size() int {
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
		return defaultSize
	}
	text := C.CString(setting)
	defer C.free(unsafe.Pointer(text))
	return int(min(max(C.uint(C.atoi(text)), 1), MaxSize))
}

// Start must precede every use of the pool, which libuv would otherwise start
// with the wrong size or signal mask.
func Start(op string) error {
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
	if err := uverr.Err(op, "", libuv.Errno(C.gouv_pool_start(override))); err != nil {
		return err
	}
	pool.size = size
	pool.started.Store(true)
	return nil
}

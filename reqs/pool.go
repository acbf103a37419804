package reqs

import "github.com/go-libuv/libuv/internal/native"

// MaxPoolSize is the largest pool that libuv makes.
const MaxPoolSize = native.MaxPoolSize

// ErrPoolStarted says that the pool's size can no longer change.
var ErrPoolStarted = native.ErrPoolStarted

// SetPoolSize sets the number of threads in libuv's pool, which all loops
// share, and overrides UV_THREADPOOL_SIZE. The pool starts with the first
// request; after that, SetPoolSize returns [ErrPoolStarted]. Any goroutine may
// call it.
func SetPoolSize(threads int) error { return native.SetPoolSize(threads) }

// PoolSize returns the number of threads that the pool has, or would have if
// it started now. Any goroutine may call it.
func PoolSize() int { return native.PoolSize() }

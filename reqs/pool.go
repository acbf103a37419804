package reqs

import "github.com/go-libuv/libuv/internal/pool"

// MaxPoolSize is the largest pool that libuv makes.
const MaxPoolSize = pool.MaxSize

// ErrPoolStarted says that the pool's size can no longer change.
var ErrPoolStarted = pool.ErrStarted

// SetPoolSize sets the number of threads in libuv's pool, which all loops
// share, and overrides UV_THREADPOOL_SIZE. The pool starts with the first
// request; after that, SetPoolSize returns [ErrPoolStarted]. Any goroutine may
// call it.
func SetPoolSize(threads int) error { return pool.SetSize(threads) }

// PoolSize returns the number of threads that the pool has, or would have if
// it started now. Any goroutine may call it.
func PoolSize() int { return pool.Size() }

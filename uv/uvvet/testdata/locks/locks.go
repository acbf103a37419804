package locks

import (
	"runtime"
	"sync"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

type cache struct {
	mu, other sync.Mutex
	once      sync.Once
	sync.RWMutex
	p *uv.Promise[int]
}

func (c *cache) deferred(t *uv.Task) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.p.Await(t) // want `^the sync.Mutex c.mu \(locks.go:19\) is held across an await, .*: unlock it first, or use uv.Mutex$`
}

func (c *cache) embedded(t *uv.Task) {
	c.RLock()
	c.mu.Lock()
	c.mu.Unlock()
	c.load(t) // want `the sync.RWMutex c .* is held across an await`
	c.RUnlock()
}

func (c *cache) load(t *uv.Task)   { c.p.Await(t) }
func (c *cache) noWait(t *uv.Task) { t.Loop().NextTick(func() {}) }
func (c *cache) release()          { c.mu.Unlock() }

func (c *cache) onOnePath(t *uv.Task, hit bool) {
	c.mu.Lock()
	if hit {
		c.mu.Unlock()
		return
	}
	c.other.Lock()
	c.other.Unlock()
	c.p.Await(t) // want `c.mu .* is held`
	c.mu.Unlock()
}

func (c *cache) nextTimeRound(t *uv.Task) {
	for {
		c.p.Await(t) // want `c.mu .* is held`
		c.mu.Lock()
	}
}

func (c *cache) withLock(fn func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	fn() // want `c.mu .* is held`
}

func (c *cache) inCallback(t *uv.Task) {
	c.withLock(func() { c.p.Await(t) })
	c.once.Do(func() { c.load(t) }) // want `sync.Once holds a mutex across this function's await`
	c.once.Do(func() { c.noWait(t) })
}

func (c *cache) inView(t *uv.Task) {
	client := uvhttp.Client(t.Loop())
	c.mu.Lock()
	client.Get("/") // want `c.mu .* is held`
	c.mu.Unlock()
}

func (c *cache) released(t *uv.Task, shared bool, ours *uv.Mutex) {
	for range 3 {
		c.mu.Lock()
		c.noWait(t)
		uv.Async(t.Loop(), func(t *uv.Task) (int, error) { return c.p.Await(t) })
		c.mu.Unlock()
		c.p.Await(t)
	}

	c.mu.Lock()
	c.release()
	c.p.Await(t)

	c.mu.Lock()
	unlock := c.mu.Unlock
	unlock()
	c.p.Await(t)

	func() {
		c.mu.Lock()
		defer c.mu.Unlock()
	}()
	c.p.Await(t)

	if shared {
		c.mu.Lock()
	}
	if shared {
		c.mu.Unlock()
	}
	c.p.Await(t)

	c.mu.Lock()
	if shared {
		panic("with the lock")
	} else {
		c.mu.Unlock()
	}
	c.p.Await(t)

	ours.Lock(t)
	defer ours.Unlock()
	c.p.Await(t)
}

func (c *cache) thread(t *uv.Task) {
	runtime.LockOSThread()
	runtime.UnlockOSThread()
	c.p.Await(t)

	runtime.LockOSThread()
	c.p.Await(t) // want `runtime.LockOSThread .* is held across a switch of tasks, which ends the process: call UnlockOSThread first`
	runtime.UnlockOSThread()

	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	uv.Async(t.Loop(), c.p.Await) // want `runtime.LockOSThread`
}

func (c *cache) otherAwaits(t *uv.Task, queue *uv.Queue[int]) {
	c.mu.Lock()
	t.Wait(nil) // want `c.mu .* is held`
	c.mu.Unlock()

	c.mu.Lock()
	for range queue.All(t) { // want `c.mu .* is held`
	}
	c.mu.Unlock()
}

package testkit

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/reqs"
)

// NewLoop returns a loop that is closed, with whatever handles it still has, at
// the end of the test. It includes [NoLeaks].
func NewLoop(t testing.TB) *libuv.Loop {
	t.Helper()
	NoLeaks(t)
	loop, err := libuv.NewLoop()
	require.NoError(t, err)
	t.Cleanup(func() {
		if loop.Walk(func(h libuv.Handle) { _ = h.Close(nil) }) != nil {
			return // closed by the test
		}
		for loop.Alive() {
			Run(t, loop)
		}
		assert.NoError(t, loop.Close())
	})
	return loop
}

// Run runs the loop in the default mode, and returns whether it is still alive.
func Run(t testing.TB, loop *libuv.Loop) (alive bool) {
	t.Helper()
	alive, err := loop.Run(libuv.RunDefault)
	require.NoError(t, err)
	return alive
}

// BlockPool occupies every pool thread until release is called.
func BlockPool(t testing.TB, loop *libuv.Loop) (release func()) {
	t.Helper()
	started, gate := make(chan struct{}), make(chan struct{})
	for range reqs.PoolSize() {
		Must(reqs.QueueWork(loop, func() {
			started <- struct{}{}
			<-gate
		}, func(err error) { assert.NoError(t, err) }))
		<-started
	}
	release = sync.OnceFunc(func() { close(gate) })
	t.Cleanup(release)
	return release
}

// Until runs the loop until done reports true.
func Until(t testing.TB, loop *libuv.Loop, done func() bool) {
	t.Helper()
	for !done() {
		require.True(t, Must(loop.Run(libuv.RunOnce)) || done(), "the loop ran out of work")
	}
}

// Since checks the error of a call that needs libuv 1.minor, and reports whether
// the running version has it.
func Since(t testing.TB, minor int, err error) (supported bool) {
	t.Helper()
	if libuv.Version().AtLeast(1, minor) {
		require.NoError(t, err)
		return true
	}
	assert.ErrorIs(t, err, errors.ErrUnsupported)
	assert.ErrorIs(t, err, libuv.ENOSYS)
	assert.ErrorContains(t, err, fmt.Sprintf("needs libuv 1.%d", minor))
	return false
}

// An Outcome records the one call of a callback that takes an error.
type Outcome struct {
	Calls int
	Err   error
}

// Done is the callback.
func (o *Outcome) Done(err error) { o.Calls, o.Err = o.Calls+1, err }

// Await runs the loop until the callback has been called, and returns its error.
func (o *Outcome) Await(t testing.TB, loop *libuv.Loop) error {
	t.Helper()
	Until(t, loop, func() bool { return o.Calls > 0 })
	assert.Equal(t, 1, o.Calls)
	return o.Err
}

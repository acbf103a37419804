//go:build unix

package uvproc_test

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvproc"
)

func raise(sig syscall.Signal) {
	if err := syscall.Kill(os.Getpid(), sig); err != nil {
		panic(err)
	}
}

func TestListenersRunInOrderUntilRemoved(t *testing.T) {
	var heard []string
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		defer l.Hold()()
		note := func(name string) func() { return func() { heard = append(heard, name) } }
		remove := testkit.Must(uvproc.OnSignal(l, syscall.SIGUSR1, note("removed")))
		testkit.Must(uvproc.OnceSignal(l, syscall.SIGUSR1, note("once")))
		testkit.Must(uvproc.OnSignal(l, syscall.SIGUSR1, note("always")))
		for range 2 {
			arrived, r := uv.WithResolvers[int](l)
			testkit.Must(uvproc.OnceSignal(l, syscall.SIGUSR1, func() { r.Resolve(0) }))
			raise(syscall.SIGUSR1)
			testkit.Must(arrived.Await(tk))
			remove()
		}
	})
	assert.Equal(t, []string{"removed", "once", "always", "always"}, heard)
}

func TestDefaultActionReturnsWithTheLastListener(t *testing.T) {
	if testkit.InChild(t) {
		require.NoError(t, uv.Run(func(l *uv.Loop) {
			l.Hold()
			testkit.Must(uvproc.OnceSignal(l, syscall.SIGTERM, func() {
				os.Stdout.WriteString("heard\n")
				raise(syscall.SIGTERM)
			}))
			raise(syscall.SIGTERM)
		}))
	}
	output, err := testkit.Child(t).Output()
	assert.EqualError(t, err, "signal: terminated")
	assert.Contains(t, string(output), "heard\n")
}

func TestSignalMisuse(t *testing.T) {
	var ended *uv.Loop
	var remove func()
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		ended, remove = l, testkit.Must(uvproc.OnSignal(l, os.Interrupt, func() {}))
		for _, sig := range []os.Signal{os.Kill, syscall.SIGSEGV, syscall.Signal(0), syscall.Signal(999), nil} {
			assert.ErrorIs(t, testkit.ErrorOf(uvproc.OnSignal(l, sig, func() {})), libuv.EINVAL, sig)
		}
		assert.ErrorIs(t, testkit.ErrorOf(uvproc.OnSignal(l, os.Interrupt, nil)), libuv.ErrNilCallback)
		testkit.Elsewhere(func() {
			assert.ErrorIs(t, testkit.ErrorOf(uvproc.OnSignal(l, os.Interrupt, func() {})), uv.ErrWrongGoroutine)
			assert.ErrorIs(t, testkit.PanicOf(remove), uv.ErrWrongGoroutine)
		})
	})
	assert.NotPanics(t, remove)
	assert.ErrorIs(t, testkit.ErrorOf(uvproc.OnSignal(ended, os.Interrupt, func() {})), uv.ErrStopped)
}

func TestEachListenerHasItsOwnValues(t *testing.T) {
	var user uv.Local[string]
	var heard []string
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		for _, name := range []string{"first", "second"} {
			release := l.Hold()
			user.Run(l, name, func() {
				testkit.Must(uvproc.OnceSignal(l, syscall.SIGUSR1, func() {
					value, _ := user.Get(l)
					heard = append(heard, value)
					release()
				}))
			})
		}
		raise(syscall.SIGUSR1)
	})
	assert.Equal(t, []string{"first", "second"}, heard)
}

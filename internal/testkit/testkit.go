// Package testkit holds what the tests of several packages share.
package testkit

import (
	"flag"
	"os"
	"os/exec"
	"regexp"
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

// Must returns value, and panics if there is an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Elsewhere runs fn on a goroutine of its own, and waits for that to end.
func Elsewhere(fn func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		fn()
	}()
	<-done
}

// PanicOf returns the error that fn panics with, or nil.
func PanicOf(fn func()) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = value.(error)
		}
	}()
	fn()
	return nil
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

// Isolated is for a test that needs a process of its own. In the test's usual
// process it runs the test again in a new one, with env added, and returns
// false. In that new process it returns true.
func Isolated(t *testing.T, env ...string) (inside bool) {
	t.Helper()
	const marker = "GOUV_ISOLATED_TEST"
	if os.Getenv(marker) == t.Name() {
		return true
	}
	pattern := regexp.MustCompile("[^/]+").ReplaceAllStringFunc(t.Name(), func(part string) string {
		return "^" + regexp.QuoteMeta(part) + "$"
	})
	args := []string{"-test.v", "-test.timeout=2m", "-test.run=" + pattern}
	if dir := flag.Lookup("test.gocoverdir").Value.String(); dir != "" {
		args = append(args, "-test.gocoverdir="+dir)
	}
	child := exec.CommandContext(t.Context(), Must(os.Executable()), args...)
	child.Env = append(append(os.Environ(), env...), marker+"="+t.Name())
	output, err := child.CombinedOutput()
	require.NoError(t, err, "%s", output)
	if skip := regexp.MustCompile(`(?s)\n(.*)--- SKIP`).FindSubmatch(output); skip != nil {
		t.Skipf("%s", skip[1])
	}
	require.Contains(t, string(output), "--- PASS: "+t.Name())
	return false
}

package uv_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

var errBoom = errors.New("boom")

func explode() { panic(errBoom) }

func run(t *testing.T, main func(*uv.Loop), opts ...uv.Option) error {
	t.Helper()
	testkit.NoLeaks(t)
	return uv.Run(main, opts...)
}

// start is testkit.StartLoop for a loop that may end with an error.
func start(t *testing.T, opts ...uv.Option) *uv.Loop {
	t.Helper()
	testkit.NoLeaks(t)
	l := testkit.Must(uv.Start(opts...))
	t.Cleanup(func() {
		l.Stop()
		_ = l.Wait() // the tests that care have looked
	})
	return l
}

type trace []string

func (tr *trace) add(parts ...any) { *tr = append(*tr, fmt.Sprint(parts...)) }

func (tr *trace) note(event string) func() { return func() { tr.add(event) } }

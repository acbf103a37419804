package uv_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

func TestAnUnhandledRejectionSaysWhereItCameFrom(t *testing.T) {
	var l *uv.Loop
	failed := func() *uv.Promise[int] { return uv.Rejected[int](l, errBoom) }
	resolver := func() uv.Resolver[int] {
		_, r := uv.WithResolvers[int](l)
		return r
	}
	// Each is on one line, which the report must name.
	for _, reject := range []func(){
		func() { uv.Rejected[int](l, errBoom) },
		func() { resolver().Settle(strconv.Atoi("x")) },
		func() { r := resolver(); testkit.Elsewhere(func() { r.Reject(errBoom) }) },
		func() { l.Async(func(*uv.Task) error { return errBoom }) },
		func() { l.Async(func(*uv.Task) error { panic(errBoom) }) },
		func() { uv.Go(l, func(context.Context) (int, error) { return 0, errBoom }) },
		func() { uv.Work(l, func(context.Context) (int, error) { return 0, errBoom }) },
		func() { uv.Then(failed(), func(int) (int, error) { return 0, nil }) },
		func() { uv.ThenPromise(l.Sleep(0), func(struct{}) *uv.Promise[int] { return failed() }) },
		func() { uv.Convert(failed(), func(int) int { return 0 }) },
		func() { uv.Rejected[int](l, errBoom).Finally(func() {}) },
		func() { uv.All(l, failed()) },
		func() { uv.Any(l, failed()) },
		func() { testkit.Never(l).Timeout(0) },
		func() { uv.NewPromise(l, func(uv.Resolver[int]) { panic(errBoom) }) },
		func() { uv.NewPromise(l, func(r uv.Resolver[int]) { r.Adopt(uv.Rejected[int](l, errBoom)) }) },
	} {
		err := run(t, func(loop *uv.Loop) {
			l = loop
			reject()
		})
		want := fmt.Sprintf("origin_test.go:%d)", probe.CodeOf(reject).Place().Line)
		assert.True(t, strings.HasSuffix(fmt.Sprint(err), want), "%v\ndoes not end in %s", err, want)
	}
}

package adapter_test

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-libuv/libuv/internal/adapter"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
)

func ExampleRunner() {
	scenario := looptest.Cases()[0]
	trace, err := scenario.Trace(context.Background(), adapter.Runner(uv.Node11))
	fmt.Println(slices.Equal(trace, scenario.Expect), err)
	// Output: true <nil>
}

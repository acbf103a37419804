package core_test

import (
	"fmt"

	"github.com/go-libuv/libuv/internal/core"
)

func ExampleTry() {
	failure := core.Try(func() { panic("boom") })
	fmt.Println(failure.Value)
	// Output: boom
}

package testkit_test

import (
	"fmt"
	"io"

	"github.com/go-libuv/libuv/internal/testkit"
)

func ExamplePanicOf() {
	fmt.Println(testkit.PanicOf(func() { testkit.Must(0, io.EOF) }))
	// Output: EOF
}

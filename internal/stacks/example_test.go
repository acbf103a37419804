package stacks_test

import (
	"fmt"

	"github.com/go-libuv/libuv/internal/stacks"
)

func ExampleStack_UsersFrame() {
	stack := stacks.Stack("goroutine 7 [chan receive]:\nmain.serve()\n\t/src/app/main.go:12 +0x1d\n")
	place, _ := stack.UsersFrame()
	fmt.Println(place, stack.IsParked())
	// Output: main.serve (/src/app/main.go:12) true
}

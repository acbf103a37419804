package module_test

import (
	"errors"
	"fmt"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
)

func Example() {
	var ready module.Signal
	var loop *uv.Loop
	fmt.Println(uv.Run(func(l *uv.Loop) {
		loop = l
		remove := module.ListenFor(l, "OnReady", &ready, func() { fmt.Println("ready") })
		ready.Emit(struct{}{})
		remove()
		ready.Emit(struct{}{})
	}))
	fmt.Println(errors.Is(loop.Check("Send"), uv.ErrStopped))
	// Output:
	// ready
	// <nil>
	// true
}

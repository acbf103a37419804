package eventloop_test

import (
	"fmt"

	"github.com/dop251/goja"

	"github.com/go-libuv/libuv/uv/uvjs/eventloop"
)

func Example() {
	loop := eventloop.NewEventLoop()
	loop.Run(func(vm *goja.Runtime) {
		_ = vm.Set("print", fmt.Println)
		_, err := vm.RunString(`
			setTimeout(() => {
				setTimeout(() => print('timeout'));
				setImmediate(() => print('immediate'));
				Promise.resolve().then(() => print('promise'));
				process.nextTick(() => print('tick'));
			});
		`)
		if err != nil {
			fmt.Println(err)
		}
	})
	// Output:
	// tick
	// promise
	// immediate
	// timeout
}

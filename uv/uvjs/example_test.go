package uvjs_test

import (
	"fmt"

	"github.com/go-libuv/libuv/uv/uvjs"
)

func Example() {
	err := uvjs.Run(func(r *uvjs.Runtime) error {
		_, err := r.RunScript("order.js", `
			setTimeout(() => {
				setImmediate(() => { console.log('immediate'); process.exitCode = 3; });
				Promise.resolve().then(() => console.log('promise'));
				process.nextTick(() => console.log('tick'));
				console.log({ timer: true });
			}, 1);
		`)
		return err
	})
	fmt.Println(err)
	// Output:
	// { timer: true }
	// tick
	// promise
	// immediate
	// the script exited with status 3
}

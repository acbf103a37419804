package uvjs_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dop251/goja"

	"github.com/go-libuv/libuv/uv"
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

func ExampleRuntime_Await() {
	err := uv.Run(func(l *uv.Loop) {
		l.Async(func(t *uv.Task) error {
			r, err := uvjs.New(l, uvjs.WithModule(uvjs.Module{Name: "prices", Load: uvjs.Exports(prices)}))
			if err != nil {
				return err
			}
			defer r.Close()
			promise, err := r.RunString(`require('prices').lookUp('tea').then((price) => price * 2)`)
			if err != nil {
				return err
			}
			total, err := r.Await(t, promise)
			fmt.Println(total)
			return err
		})
	})
	fmt.Println(err)
	// Output:
	// 6
	// <nil>
}

func prices(r *uvjs.Runtime) map[string]any {
	return map[string]any{"lookUp": func(item string) goja.Value {
		// This runs off the loop, as a query would.
		return uvjs.ToPromise(r, uv.GoContext(r.Context(), r.Loop(), func(context.Context) (int, error) { return len(item), nil }))
	}}
}

func ExampleWithContext() {
	ctx, cancel := context.WithTimeout(context.Background(), 50*time.Millisecond)
	defer cancel()
	err := uvjs.Run(func(r *uvjs.Runtime) error {
		_, err := r.RunString(`while (true) {}`)
		return err
	}, uvjs.WithContext(ctx))
	fmt.Println(errors.Is(err, context.DeadlineExceeded))
	// Output: true
}

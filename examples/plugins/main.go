// Plugins runs scripts that it does not trust. Each has a runtime of its own on one loop, a
// module that is written in Go, and a deadline. None can reach a file or the network.
package main

import (
	"context"
	"embed"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/dop251/goja"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvjs"
)

//go:embed *.js
var plugins embed.FS

var limit = flag.Duration("limit", time.Second, "how long each plugin may take")

// shop is what a plugin gets from require('shop').
var shop = uvjs.Module{Name: "shop", Load: uvjs.Exports(func(r *uvjs.Runtime) map[string]any {
	return map[string]any{
		"price": func(item string) goja.Value {
			return uvjs.ToPromise(r, uv.GoContext(r.Context(), r.Loop(), func(context.Context) (int, error) {
				return 10 * len(item), nil // a real one would ask a database
			}))
		},
	}
})}

func main() {
	flag.Parse()
	err := uv.Run(func(l *uv.Loop) {
		l.Async(func(t *uv.Task) error {
			for _, name := range []string{"nosy.js", "stuck.js", "discount.js"} {
				total, err := quote(l, t, name, []string{"tea", "cake"})
				if err != nil {
					fmt.Println(name, "failed:", err)
					continue
				}
				fmt.Println(name, "says", total)
			}
			return nil
		})
	})
	if err != nil {
		log.Fatal(err)
	}
}

// quote calls the function that a plugin exports, and awaits its result.
func quote(l *uv.Loop, t *uv.Task, name string, items []string) (float64, error) {
	ctx, cancel := l.WithTimeout(l.Context(), *limit)
	defer cancel()
	r, err := uvjs.New(l, uvjs.WithContext(ctx), uvjs.WithModuleFS(plugins), uvjs.WithModule(shop))
	if err != nil {
		return 0, err
	}
	defer r.Close()

	plugin, err := r.RunFile(name)
	if err != nil {
		return 0, err
	}
	promise, err := r.Call(plugin, items)
	if err != nil {
		return 0, err
	}
	result, err := r.Await(t, promise)
	if err != nil {
		return 0, err
	}
	var total float64
	err = r.Do(func(vm *goja.Runtime) error { return vm.ExportTo(result, &total) }) // which may call the plugin's valueOf
	return total, err
}

// Linked uses every cgo package, and prints libuv's version from the pool.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/sysinfo"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvproc"
)

func main() {
	if _, err := sysinfo.TimeOfDay(); err != nil {
		log.Fatal(err)
	}
	err := uv.Run(func(l *uv.Loop) {
		uv.Async(l, func(t *uv.Task) (int, error) {
			version, err := uv.Work(l, func(context.Context) (string, error) { return libuv.VersionString(), nil }).Await(t)
			if err != nil {
				return 0, err
			}
			return fmt.Fprintln(uvproc.Stdout(l).Writer(), version)
		})
	})
	if err != nil {
		log.Fatal(err)
	}
}

// Copy streams one file into another, and holds only a little of it at a time.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvio"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: copy FROM TO")
	}
	err := uv.Run(func(l *uv.Loop) {
		l.Async(func(t *uv.Task) error {
			copied, err := copyFile(l, t, os.Args[1], os.Args[2])
			if err != nil {
				l.Fail(err)
				return nil
			}
			_, err = fmt.Println("copied", copied, "bytes")
			return err
		})
	})
	if err != nil {
		log.Fatal(err)
	}
}

func copyFile(l *uv.Loop, t *uv.Task, from, to string) (int64, error) {
	// Opening the destination empties it, so look at both first.
	source, err := uvfs.Stat(l, from).Await(t)
	if err != nil {
		return 0, err
	}
	if source.IsDir() {
		return 0, fmt.Errorf("%s is a folder", from)
	}
	if existing, err := uvfs.Stat(l, to).Await(t); err == nil && uvfs.SameFile(source, existing) {
		return 0, fmt.Errorf("%s and %s are the same file", from, to)
	}
	return uvio.Pipe(uvfs.WriteStream(l, to, source.Mode().Perm()), uvfs.ReadStream(l, from)).Await(t)
}

package uvfs_test

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
)

func Example() {
	err := uv.Run(func(l *uv.Loop) {
		uv.Async(l, func(t *uv.Task) (none struct{}, err error) {
			dir, err := uvfs.MkdirTemp(l, "", "example-").Await(t)
			if err != nil {
				return none, err
			}
			name := filepath.Join(dir, "greeting")
			_, err = uvfs.Stat(l, name).Await(t)
			fmt.Println("missing:", errors.Is(err, fs.ErrNotExist))

			if _, err := uvfs.WriteFile(l, name, []byte("hello"), 0o644).Await(t); err != nil {
				return none, err
			}
			content, err := uvfs.ReadFile(l, name).Await(t)
			fmt.Println(string(content), err)
			return uvfs.RemoveAll(l, dir).Await(t)
		})
	})
	fmt.Println(err)
	// Output:
	// missing: true
	// hello <nil>
	// <nil>
}

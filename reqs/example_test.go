package reqs_test

import (
	"errors"
	"fmt"
	"io/fs"
	"log"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/reqs"
)

func ExampleStat() {
	loop, err := libuv.NewLoop()
	if err != nil {
		log.Fatal(err)
	}
	_, err = reqs.Stat("no-such-file").Start(loop, func(_ fs.FileInfo, err error) {
		fmt.Println(err)
		fmt.Println(errors.Is(err, fs.ErrNotExist))
	})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := loop.Run(libuv.RunDefault); err != nil {
		log.Fatal(err)
	}
	fmt.Println(loop.Close())
	// Output:
	// uv_fs_stat no-such-file: no such file or directory (ENOENT)
	// true
	// <nil>
}

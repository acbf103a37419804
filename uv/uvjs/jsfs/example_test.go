package jsfs_test

import (
	"log"
	"testing/fstest"

	"github.com/go-libuv/libuv/uv/uvjs"
	"github.com/go-libuv/libuv/uv/uvjs/jsfs"
)

func Example() {
	files := fstest.MapFS{"motd.txt": {Data: []byte("Welcome")}}
	err := uvjs.Run(func(r *uvjs.Runtime) error {
		_, err := r.RunString(`
			const fs = require('fs/promises');
			fs.readFile('motd.txt', 'utf8')
				.then(console.log)
				.then(() => fs.rm('motd.txt'))
				.catch((error) => console.log(error.code));
		`)
		return err
	}, jsfs.ReadOnly(files))
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// Welcome
	// EROFS
}

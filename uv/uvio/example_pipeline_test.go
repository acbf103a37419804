package uvio_test

import (
	"compress/gzip"
	"fmt"
	"log"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

func ExampleTransform() {
	err := uv.Run(func(l *uv.Loop) {
		packer, unpacker := uvio.Transform(l, uvio.WrapWriter(gzip.NewWriter)), uvio.Transform(l, uvio.WrapReader(gzip.NewReader))
		uvio.Pipe(unpacker, packer)
		l.Async(func(t *uv.Task) error {
			if _, err := packer.Send([]byte("one\r\ntwo")); err != nil {
				return err
			}
			packer.End()
			for line, err := range uvio.Lines(l.Context(), t, unpacker) {
				if err != nil {
					return err
				}
				fmt.Printf("%q\n", line)
			}
			return nil
		})
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// "one"
	// "two"
}

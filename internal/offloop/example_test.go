package offloop_test

import (
	"io"
	"log"
	"os"

	"github.com/go-libuv/libuv/internal/offloop"
	"github.com/go-libuv/libuv/uv"
)

func Example() {
	blocking, feed := io.Pipe()
	err := uv.Run(func(l *uv.Loop) {
		l.SetImmediate(func() { // runs while the task waits
			_, err := io.WriteString(feed, "hello\n")
			feed.CloseWithError(err)
		})
		l.Async(func(*uv.Task) error {
			_, err := io.Copy(os.Stdout, offloop.NewReader(l, blocking).Reader())
			return err
		})
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: hello
}

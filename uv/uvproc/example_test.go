//go:build unix

package uvproc_test

import (
	"fmt"
	"log"
	"os"
	"syscall"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvproc"
)

func ExampleOnceSignal() {
	err := uv.Run(func(l *uv.Loop) {
		release := l.Hold() // a server would keep the loop alive
		if _, err := uvproc.OnceSignal(l, syscall.SIGTERM, func() {
			fmt.Println("finishing")
			release()
		}); err != nil {
			log.Fatal(err)
		}
		if err := handles.Kill(os.Getpid(), syscall.SIGTERM); err != nil {
			log.Fatal(err)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: finishing
}

func ExampleStdout() {
	err := uv.Run(func(l *uv.Loop) {
		fmt.Fprintln(uvproc.Stdout(l).Writer(), "from the stream")
		fmt.Println("from fmt")
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// from the stream
	// from fmt
}

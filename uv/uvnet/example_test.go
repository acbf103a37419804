package uvnet_test

import (
	"fmt"
	"io"
	"log"
	"os"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// An echo server with events, and its client in the blocking style.
func Example() {
	err := uv.Run(func(l *uv.Loop) {
		l.Async(func(t *uv.Task) error {
			server, err := uvnet.Listen(l, "tcp", "127.0.0.1:0", func(s *uvnet.Socket) { uvio.Pipe(s, s) })
			if err != nil {
				return err
			}
			defer server.Close()

			socket, err := uvnet.Dial(l, "tcp", server.Addr().String()).Await(t)
			if err != nil {
				return err
			}
			conn := socket.Conn()
			defer conn.Close()
			if _, err := fmt.Fprintln(conn, "hello"); err != nil {
				return err
			}
			socket.End()
			_, err = io.Copy(os.Stdout, conn)
			return err
		})
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: hello
}

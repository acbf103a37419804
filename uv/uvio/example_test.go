package uvio_test

import (
	"bufio"
	"fmt"
	"log"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// One end of a connection is written with events, and the other read in the blocking style.
func Example() {
	err := uv.Run(func(l *uv.Loop) {
		uv.Async(l, func(t *uv.Task) (none struct{}, _ error) {
			server, err := uvnet.Listen(l, "tcp", "127.0.0.1:0", func(s *uvnet.Socket) {
				if _, err := s.Send([]byte("one\ntwo")); err != nil {
					log.Print(err)
				}
				s.End()
			})
			if err != nil {
				return none, err
			}
			defer server.Close()

			socket, err := uvnet.Dial(l, "tcp", server.Addr().String()).Await(t)
			if err != nil {
				return none, err
			}
			defer socket.Close()
			lines := bufio.NewScanner(socket.Reader())
			for lines.Scan() {
				fmt.Println("line:", lines.Text())
			}
			return none, lines.Err()
		})
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// line: one
	// line: two
}

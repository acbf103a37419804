// Echo sends each client its own bytes back. A client that does not read is not read
// either, so it holds little memory.
package main

import (
	"flag"
	"fmt"
	"log"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

func main() {
	addr := flag.String("addr", "localhost:7000", "the `address` to listen on")
	flag.Parse()
	err := uv.Run(func(l *uv.Loop) {
		server, err := uvnet.Listen(l, "tcp", *addr, func(s *uvnet.Socket) { uvio.Pipe(s, s) })
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("listening on", server.Addr())
	})
	if err != nil {
		log.Fatal(err)
	}
}

// Hello is an HTTP server.
package main

import (
	"flag"
	"fmt"
	"log"
	"net/http"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

func main() {
	addr := flag.String("addr", "localhost:8080", "the `address` to listen on")
	flag.Parse()
	err := uv.Run(func(l *uv.Loop) {
		server, err := uvhttp.Listen(l, *addr, func(_ *uv.Task, w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintln(w, "Hello, world")
		})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("listening on http://%s\n", server.Addr())
	})
	if err != nil {
		log.Fatal(err)
	}
}

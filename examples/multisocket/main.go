//go:build unix

// Multisocket drives a C library's sockets and timer from the loop, as one would libcurl's.
// The library sends a line to some ports of this machine at once, and each answer is printed.
//
//	go run ./examples/echo -addr localhost:7000 &
//	go run ./examples/multisocket 7000 7001
package main

import (
	"flag"
	"fmt"
	"log"
	"strconv"
	"strings"
	"time"

	"github.com/go-libuv/libuv/uv"
)

func main() {
	timeout := flag.Duration("timeout", 5*time.Second, "how long to wait for each answer")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: multisocket [-timeout DURATION] PORT...")
	}
	err := uv.Run(func(l *uv.Loop) {
		c, err := newClient(l, show)
		if err != nil {
			log.Fatal(err)
		}
		for _, arg := range flag.Args() {
			port, err := strconv.ParseUint(arg, 10, 16)
			if err != nil {
				log.Fatalf("%q is not a port", arg)
			}
			c.ask(int(port), "hello\n", *timeout)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
}

func show(port int, answer string, err error) {
	if err != nil {
		answer = err.Error()
	}
	fmt.Printf("%d: %s\n", port, strings.TrimSpace(answer))
}

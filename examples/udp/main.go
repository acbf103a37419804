// Udp answers each datagram with the same text in upper case.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"net/netip"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

func main() {
	addr := flag.String("addr", "localhost:7000", "the `address` to listen on")
	flag.Parse()
	err := uv.Run(func(l *uv.Loop) {
		socket, err := uvnet.ListenUDP(l, "udp", *addr)
		if err != nil {
			log.Fatal(err)
		}
		socket.OnMessage(func(p []byte, from netip.AddrPort) {
			if _, err := socket.SendTo(bytes.ToUpper(p), from); err != nil {
				log.Print(err)
			}
		})
		fmt.Println("listening on", socket.Addr())
	})
	if err != nil {
		log.Fatal(err)
	}
}

// Lookup prints a host's addresses. It asks the system, or with -server that name server.
package main

import (
	"flag"
	"fmt"
	"log"
	"net/netip"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvdns"
)

var server = flag.String("server", "", "the IP `address` of a name server to ask for A records")

func find(l *uv.Loop, host string) *uv.Promise[[]netip.Addr] {
	if *server == "" {
		return uvdns.Lookup(l, host)
	}
	return uvdns.Resolver{Servers: []string{*server}}.ResolveA(l.Context(), l, host)
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: lookup [-server ADDRESS] HOST")
	}
	err := uv.Run(func(l *uv.Loop) {
		find(l, flag.Arg(0)).OnSettled(func(addresses []netip.Addr, err error) {
			if err != nil {
				l.Fail(err)
			}
			for _, address := range addresses {
				fmt.Println(address)
			}
		})
	})
	if err != nil {
		log.Fatal(err)
	}
}

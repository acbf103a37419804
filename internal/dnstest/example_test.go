package dnstest_test

import (
	"context"
	"fmt"
	"log"
	"net"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/go-libuv/libuv/internal/dnstest"
)

func Example() {
	addr, stop, err := dnstest.Start("127.0.0.1", func(r *dnstest.Request) {
		r.Answer(&dnsmessage.TXTResource{TXT: []string{"you asked for " + r.Name()}})
	})
	if err != nil {
		log.Fatal(err)
	}
	defer stop()

	resolver := net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, addr)
	}}
	fmt.Println(resolver.LookupTXT(context.Background(), "host.test."))
	// Output: [you asked for host.test.] <nil>
}

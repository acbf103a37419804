package uvdns_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/go-libuv/libuv/internal/dnstest"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvdns"
)

func ExampleLookupContext() {
	err := uv.Run(func(l *uv.Loop) {
		l.Async(func(t *uv.Task) error {
			addresses, err := uvdns.LookupContext(context.Background(), l, "ip4", "localhost").Await(t)
			if err != nil {
				return err
			}
			fmt.Println(addresses)
			return nil
		})
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [127.0.0.1]
}

func ExampleResolver() {
	server, stop := startNameServer()
	defer stop()

	resolver := uvdns.Resolver{Servers: []string{server}}
	err := uv.Run(func(l *uv.Loop) {
		l.Async(func(t *uv.Task) error {
			for _, domain := range []string{"example.test", "missing.test"} {
				mail, err := resolver.ResolveMX(context.Background(), l, domain).Await(t)
				switch {
				case errors.Is(err, uvdns.ErrNotFound):
					fmt.Println(domain, "does not exist")
				case err != nil:
					return err
				default:
					fmt.Println(domain, "takes mail at", mail[0].Host)
				}
			}
			return nil
		})
	})
	if err != nil {
		log.Print(err)
	}
	// Output:
	// example.test takes mail at mail.example.test
	// missing.test does not exist
}

func startNameServer() (addr string, stop func()) {
	addr, stop, err := dnstest.Start("127.0.0.1", func(r *dnstest.Request) {
		if r.Name() == "example.test." {
			r.Answer(&dnsmessage.MXResource{Pref: 10, MX: dnsmessage.MustNewName("mail.example.test.")})
		} else {
			r.Fail(dnsmessage.RCodeNameError)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	return addr, stop
}

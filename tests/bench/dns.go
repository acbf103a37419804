package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/go-libuv/libuv/internal/dnstest"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvdns"
)

// These match node/dns.js.
const nameServerFile, resolvesAtOnce, resolveBurst = "name-server", 100, 5000

var resolving = topic{workloads: map[string]workload{
	"resolve-one":       resolveWith(1, uvdns.Resolver.ResolveA),
	"resolve-many":      resolveWith(resolvesAtOnce, uvdns.Resolver.ResolveA),
	"resolve-burst":     resolveWith(resolveBurst, uvdns.Resolver.ResolveA),
	"resolve-30-mx":     resolveWith(resolvesAtOnce, uvdns.Resolver.ResolveMX),
	"resolve-tcp":       resolveWith(16, uvdns.Resolver.ResolveTXT),
	"net-resolve-one":   resolveWithNet(1, lookUpIPv4),
	"net-resolve-many":  resolveWithNet(resolvesAtOnce, lookUpIPv4),
	"net-resolve-30-mx": resolveWithNet(resolvesAtOnce, (*net.Resolver).LookupMX),
	"net-resolve-tcp":   resolveWithNet(16, (*net.Resolver).LookupTXT),
}, fixtures: map[string]fixture{
	"resolve-one": putNameServer, "resolve-many": putNameServer, "resolve-30-mx": putNameServer, "resolve-tcp": putNameServer,
	"net-resolve-one": putNameServer, "net-resolve-many": putNameServer, "net-resolve-30-mx": putNameServer, "net-resolve-tcp": putNameServer,
	"resolve-burst": putNameServer,
}, sections: []section{
	table{title: "Resolve", ours: ours, rows: resolveRows,
		note: "The server is on loopback, in another process. 1, 100, 100 and 16 queries are in flight; " +
			"the last gets a truncated reply, and then 2 KB over TCP."},
	besideNetResolver(resolveRows),
	growth{{"resolve-burst", 500, 20, ours, 0}},
}}

var resolveRows = []row{
	{"resolve-one", 3e3, 2, node, 0},
	{"resolve-many", 1e4, 2, node, 0},
	{"resolve-30-mx", 3e3, 2, node, 0},
	{"resolve-tcp", 1e3, 2, node, 0},
}

// besideNetResolver times each workload beside its twin, which leaves the loop idle.
type besideNetResolver []row

func (b besideNetResolver) print() {
	rows := selected(b)
	if len(rows) > 0 {
		printHeading("Resolve, beside Go's net.Resolver", "Workload", "Peer, ns", "Ours, ns", "Peer / ours")
	}
	for _, r := range rows {
		twin := r
		twin.workload = "net-" + r.workload
		c := compare(func() sample { return twin.sample(ours, 1) }, func() sample { return r.sample(ours, 1) })
		fmt.Printf("| %s | %.1f | %.1f | %s |\n", r.workload, c.first, c.second, c.spread())
	}
}

// nameServer runs in the process that reports, and so is not counted.
var nameServer = sync.OnceValue(func() string {
	var mail, texts []dnsmessage.ResourceBody
	for i := range uint16(30) {
		mail = append(mail, &dnsmessage.MXResource{Pref: i, MX: dnsmessage.MustNewName(fmt.Sprint("mail", i, ".test."))})
		texts = append(texts, &dnsmessage.TXTResource{TXT: []string{strings.Repeat("x", 60)}})
	}
	addr, _, err := dnstest.Start("127.0.0.1", func(r *dnstest.Request) {
		switch kind := r.Questions[0].Type; {
		case kind == dnsmessage.TypeA:
			r.Answer(&dnsmessage.AResource{A: [4]byte{192, 0, 2, 1}})
		case kind == dnsmessage.TypeMX:
			r.Answer(mail...)
		case r.Conn == nil:
			r.Truncate()
		default:
			r.Answer(texts...)
		}
	})
	return must(addr, err)
})

func putNameServer(dir string, _, _ int) {
	check(os.WriteFile(filepath.Join(dir, nameServerFile), []byte(nameServer()), 0o600))
}

// hostNumber gives each query a name of its own, which no peer can merge with another.
func hostNumber(i int) string { return fmt.Sprint("host", i, ".test.") }

func resolveWith[T any](width int, resolve func(uvdns.Resolver, context.Context, *uv.Loop, string) *uv.Promise[T]) workload {
	return func(l *uv.Loop, n int, done func()) {
		resolver, count := uvdns.Resolver{Servers: []string{string(must(os.ReadFile(nameServerFile)))}}, 0
		inFlight(width, n, done, func(step func()) {
			count++
			whenFulfilled(resolve(resolver, context.Background(), l, hostNumber(count)), step)
		})
	}
}

func lookUpIPv4(r *net.Resolver, ctx context.Context, host string) ([]net.IP, error) { //nolint:revive // as a method expression has them
	return r.LookupIP(ctx, "ip4", host)
}

func resolveWithNet[T any](width int, resolve func(*net.Resolver, context.Context, string) (T, error)) workload {
	return func(_ *uv.Loop, n int, done func()) {
		server := string(must(os.ReadFile(nameServerFile)))
		resolver := &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, server)
		}}
		var askers sync.WaitGroup
		for first := range width {
			askers.Go(func() {
				for i := first; i < n; i += width {
					must(resolve(resolver, context.Background(), hostNumber(i)))
				}
			})
		}
		go func() { askers.Wait(); done() }()
	}
}

package uvdns

import (
	"context"
	"net"
	"net/netip"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/go-libuv/libuv/uv"
)

// ResolveA asks the system's name servers for the IPv4 addresses of name.
func ResolveA(l *uv.Loop, name string) *uv.Promise[[]netip.Addr] {
	return Resolver{}.ResolveA(context.Background(), l, name)
}

// ResolveAAAA asks the system's name servers for the IPv6 addresses of name.
func ResolveAAAA(l *uv.Loop, name string) *uv.Promise[[]netip.Addr] {
	return Resolver{}.ResolveAAAA(context.Background(), l, name)
}

// ResolveCNAME asks the system's name servers for the name of which name is an alias.
func ResolveCNAME(l *uv.Loop, name string) *uv.Promise[[]string] {
	return Resolver{}.ResolveCNAME(context.Background(), l, name)
}

// ResolveMX asks the system's name servers for the mail servers of name, unsorted.
// An empty Host means that it takes no mail.
func ResolveMX(l *uv.Loop, name string) *uv.Promise[[]net.MX] {
	return Resolver{}.ResolveMX(context.Background(), l, name)
}

// ResolveNS asks the system's name servers for the name servers of name.
func ResolveNS(l *uv.Loop, name string) *uv.Promise[[]string] {
	return Resolver{}.ResolveNS(context.Background(), l, name)
}

// ResolveTXT asks the system's name servers for the text records of name, each in the
// pieces that it was stored in.
func ResolveTXT(l *uv.Loop, name string) *uv.Promise[[][]string] {
	return Resolver{}.ResolveTXT(context.Background(), l, name)
}

// ResolveSRV asks the system's name servers for the servers of a name such as
// "_sip._tcp.example.com", unsorted. An empty Target means that there is no service.
func ResolveSRV(l *uv.Loop, name string) *uv.Promise[[]net.SRV] {
	return Resolver{}.ResolveSRV(context.Background(), l, name)
}

// ResolvePTR asks the system's name servers for the names that name points to. An IP
// address stands for its name under in-addr.arpa or ip6.arpa, as in dns.reverse.
func ResolvePTR(l *uv.Loop, name string) *uv.Promise[[]string] {
	return Resolver{}.ResolvePTR(context.Background(), l, name)
}

// ResolveA is [ResolveA] with options.
func (r Resolver) ResolveA(ctx context.Context, l *uv.Loop, name string) *uv.Promise[[]netip.Addr] {
	return resolve(ctx, l, r, name, dnsmessage.TypeA, addrOf)
}

// ResolveAAAA is [ResolveAAAA] with options.
func (r Resolver) ResolveAAAA(ctx context.Context, l *uv.Loop, name string) *uv.Promise[[]netip.Addr] {
	return resolve(ctx, l, r, name, dnsmessage.TypeAAAA, addrOf)
}

// ResolveCNAME is [ResolveCNAME] with options.
func (r Resolver) ResolveCNAME(ctx context.Context, l *uv.Loop, name string) *uv.Promise[[]string] {
	return resolve(ctx, l, r, name, dnsmessage.TypeCNAME, hostOf)
}

// ResolveMX is [ResolveMX] with options.
func (r Resolver) ResolveMX(ctx context.Context, l *uv.Loop, name string) *uv.Promise[[]net.MX] {
	return resolve(ctx, l, r, name, dnsmessage.TypeMX, func(mx record) net.MX { return net.MX{Host: mx.host, Pref: mx.priority} })
}

// ResolveNS is [ResolveNS] with options.
func (r Resolver) ResolveNS(ctx context.Context, l *uv.Loop, name string) *uv.Promise[[]string] {
	return resolve(ctx, l, r, name, dnsmessage.TypeNS, hostOf)
}

// ResolveTXT is [ResolveTXT] with options.
func (r Resolver) ResolveTXT(ctx context.Context, l *uv.Loop, name string) *uv.Promise[[][]string] {
	return resolve(ctx, l, r, name, dnsmessage.TypeTXT, func(txt record) []string { return txt.text })
}

// ResolveSRV is [ResolveSRV] with options.
func (r Resolver) ResolveSRV(ctx context.Context, l *uv.Loop, name string) *uv.Promise[[]net.SRV] {
	return resolve(ctx, l, r, name, dnsmessage.TypeSRV, func(srv record) net.SRV {
		return net.SRV{Target: srv.host, Port: srv.port, Priority: srv.priority, Weight: srv.weight}
	})
}

// ResolvePTR is [ResolvePTR] with options.
func (r Resolver) ResolvePTR(ctx context.Context, l *uv.Loop, name string) *uv.Promise[[]string] {
	return resolve(ctx, l, r, name, dnsmessage.TypePTR, hostOf)
}

func addrOf(r record) netip.Addr { return r.addr }
func hostOf(r record) string     { return r.host }

func resolve[T any](
	ctx context.Context, l *uv.Loop, r Resolver, name string, kind dnsmessage.Type, convert func(record) T,
) *uv.Promise[[]T] {
	return promiseOf(ctx, l, "uvdns.Resolve", func(done func([]T, error)) (cancel func()) {
		return startQuery(l, r, name, kind, func(records []record, err error) {
			results := make([]T, len(records))
			for i, found := range records {
				results[i] = convert(found)
			}
			done(results, err)
		})
	})
}

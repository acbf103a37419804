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
	return resolve(ctx, l, r, name, dnsmessage.TypeA,
		func(a *dnsmessage.AResource) netip.Addr { return netip.AddrFrom4(a.A) })
}

// ResolveAAAA is [ResolveAAAA] with options.
func (r Resolver) ResolveAAAA(ctx context.Context, l *uv.Loop, name string) *uv.Promise[[]netip.Addr] {
	return resolve(ctx, l, r, name, dnsmessage.TypeAAAA,
		func(a *dnsmessage.AAAAResource) netip.Addr { return netip.AddrFrom16(a.AAAA) })
}

// ResolveCNAME is [ResolveCNAME] with options.
func (r Resolver) ResolveCNAME(ctx context.Context, l *uv.Loop, name string) *uv.Promise[[]string] {
	return resolve(ctx, l, r, name, dnsmessage.TypeCNAME,
		func(a *dnsmessage.CNAMEResource) string { return hostOf(&a.CNAME) })
}

// ResolveMX is [ResolveMX] with options.
func (r Resolver) ResolveMX(ctx context.Context, l *uv.Loop, name string) *uv.Promise[[]net.MX] {
	return resolve(ctx, l, r, name, dnsmessage.TypeMX,
		func(a *dnsmessage.MXResource) net.MX { return net.MX{Host: hostOf(&a.MX), Pref: a.Pref} })
}

// ResolveNS is [ResolveNS] with options.
func (r Resolver) ResolveNS(ctx context.Context, l *uv.Loop, name string) *uv.Promise[[]string] {
	return resolve(ctx, l, r, name, dnsmessage.TypeNS,
		func(a *dnsmessage.NSResource) string { return hostOf(&a.NS) })
}

// ResolveTXT is [ResolveTXT] with options.
func (r Resolver) ResolveTXT(ctx context.Context, l *uv.Loop, name string) *uv.Promise[[][]string] {
	return resolve(ctx, l, r, name, dnsmessage.TypeTXT,
		func(a *dnsmessage.TXTResource) []string { return a.TXT })
}

// ResolveSRV is [ResolveSRV] with options.
func (r Resolver) ResolveSRV(ctx context.Context, l *uv.Loop, name string) *uv.Promise[[]net.SRV] {
	return resolve(ctx, l, r, name, dnsmessage.TypeSRV,
		func(a *dnsmessage.SRVResource) net.SRV {
			return net.SRV{Target: hostOf(&a.Target), Port: a.Port, Priority: a.Priority, Weight: a.Weight}
		})
}

// ResolvePTR is [ResolvePTR] with options.
func (r Resolver) ResolvePTR(ctx context.Context, l *uv.Loop, name string) *uv.Promise[[]string] {
	return resolve(ctx, l, r, name, dnsmessage.TypePTR,
		func(a *dnsmessage.PTRResource) string { return hostOf(&a.PTR) })
}

func resolve[R dnsmessage.ResourceBody, T any](
	ctx context.Context, l *uv.Loop, r Resolver, name string, kind dnsmessage.Type, convert func(R) T,
) *uv.Promise[[]T] {
	return ask(ctx, l, "uvdns.Resolve", func(done func([]T, error)) (cancel func()) {
		return startQuery(l, r, name, kind, func(records []dnsmessage.ResourceBody, err error) {
			results := make([]T, len(records))
			for i, record := range records {
				results[i] = convert(record.(R))
			}
			done(results, err)
		})
	})
}

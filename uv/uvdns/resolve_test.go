package uvdns_test

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/go-libuv/libuv/internal/dnstest"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvdns"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// It goes through the functions of the package, and so through the Resolver's methods.
func TestEachTypeResolvesWhileThePoolIsBusy(t *testing.T) {
	six := netip.MustParseAddr("2001:db8::1")
	zone := map[dnsmessage.Type][]dnsmessage.ResourceBody{
		dnsmessage.TypeA:     {forged, good},
		dnsmessage.TypeAAAA:  {&dnsmessage.AAAAResource{AAAA: six.As16()}},
		dnsmessage.TypeCNAME: {&dnsmessage.CNAMEResource{CNAME: name("real.test.")}},
		dnsmessage.TypeMX:    {&dnsmessage.MXResource{Pref: 20, MX: name("mail.test.")}, &dnsmessage.MXResource{MX: name(".")}},
		dnsmessage.TypeNS:    {&dnsmessage.NSResource{NS: name("ns.test.")}},
		dnsmessage.TypeTXT:   {&dnsmessage.TXTResource{TXT: []string{"a", "b\n\xff"}}, &dnsmessage.TXTResource{TXT: []string{""}}},
		dnsmessage.TypeSRV:   {&dnsmessage.SRVResource{Priority: 1, Weight: 2, Port: 3, Target: name("sip.test.")}},
		dnsmessage.TypePTR:   {&dnsmessage.PTRResource{PTR: name("Host.test.")}},
	}
	for _, overTCP := range []bool{false, true} {
		server := serve(t, func(r *request) {
			assert.True(t, r.RecursionDesired)
			if overTCP && r.Conn == nil {
				r.Truncate()
			} else {
				r.Answer(zone[r.Questions[0].Type]...)
			}
		}).Servers[0]
		uvdns.SetResolvConf(t, "nameserver "+server)
		testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
			defer testkit.BlockPool(t, l.Raw())()
			const host = "_sip._tcp.test"
			assert.Equal(t, []netip.Addr{netip.AddrFrom4(forged.A), goodAddrs[0]}, testkit.Must(uvdns.ResolveA(l, host).Await(tk)))
			assert.Equal(t, []netip.Addr{six}, testkit.Must(uvdns.ResolveAAAA(l, host).Await(tk)))
			assert.Equal(t, []string{"real.test"}, testkit.Must(uvdns.ResolveCNAME(l, host).Await(tk)))
			assert.Equal(t, []net.MX{{Host: "mail.test", Pref: 20}, {}}, testkit.Must(uvdns.ResolveMX(l, host).Await(tk)))
			assert.Equal(t, []string{"ns.test"}, testkit.Must(uvdns.ResolveNS(l, host).Await(tk)))
			assert.Equal(t, [][]string{{"a", "b\n\xff"}, {""}}, testkit.Must(uvdns.ResolveTXT(l, host).Await(tk)))
			assert.Equal(t, []net.SRV{{Target: "sip.test", Port: 3, Priority: 1, Weight: 2}}, testkit.Must(uvdns.ResolveSRV(l, host).Await(tk)))
			assert.Equal(t, []string{"Host.test"}, testkit.Must(uvdns.ResolvePTR(l, host).Await(tk)))
		})
	}
}

func TestNamesAsTheyAreSent(t *testing.T) {
	asked := newTally[string]()
	r := serve(t, func(r *request) {
		asked <- r.Name()
		r.Answer(&dnsmessage.PTRResource{PTR: name("host.test.")})
	})
	longest := strings.Repeat(strings.Repeat("a", 63)+".", 3) + strings.Repeat("b", 61)
	for written, sent := range map[string]string{
		"Host.Test": "Host.Test.", "host.test.": "host.test.", ".": ".", "*.test": "*.test.", longest: longest + ".",
		"_x.BÜcher。test":   "_x.xn--bcher-kva.test.",
		"192.0.2.1":        "1.2.0.192.in-addr.arpa.",
		"::ffff:192.0.2.1": "1.2.0.192.in-addr.arpa.",
		"fe80::a1%lo":      "1.a." + strings.Repeat("0.", 27) + "8.e.f.ip6.arpa.",
	} {
		_, err := await(t, func(l *uv.Loop) *uv.Promise[[]string] { return r.ResolvePTR(t.Context(), l, written) })
		require.NoError(t, err, written)
		assert.Equal(t, []string{sent}, asked.all())
	}
	for _, bad := range []string{
		"", "..", ".a", "a..b", "a..", "a b", " a", "a\n", "a\x00b", "http://a.test", "a.test:80", "\xff", "ü b", "\u00ad", "-ü",
		`a\`, `a\b`, `a\\.b`, `ü\.a`,
		longest + "b", strings.Repeat("a", 64), strings.Repeat("ü", 1<<20),
	} {
		_, err := resolveA(t, r, bad)
		assert.ErrorIs(t, err, uvdns.ErrBadName, "%.40q", bad)
	}
	assert.Empty(t, asked.all())
}

func TestBadOptionsAreNamed(t *testing.T) {
	r := serve(t, answerWell)
	for _, server := range []string{"", "localhost", "127.0.0.1:0", "127.0.0.1:65536", "127.0.0", "[::1", "127.0.0.1:domain"} {
		_, err := resolveA(t, uvdns.Resolver{Servers: []string{r.Servers[0], server}}, "host.test")
		assert.ErrorContains(t, err, fmt.Sprintf("%q is not an IP address", server))
	}
	for _, bad := range []uvdns.Resolver{{Servers: r.Servers, Tries: -1}, {Servers: r.Servers, Timeout: -1}} {
		assert.ErrorContains(t, testkit.ErrorOf(resolveA(t, bad, "host.test")), "must not be negative")
	}
	requireGood(t, uvdns.Resolver{Servers: r.Servers, Timeout: 1<<63 - 1, Tries: 1<<63 - 1})
}

func TestALoopFollowsChangesToResolvConf(t *testing.T) {
	servers := serve(t, answerWell, failing(dnsmessage.RCodeRefused)).Servers
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		askWith := func(server string) error {
			uvdns.SetResolvConf(t, "nameserver "+server)
			return testkit.ErrorOf(uvdns.ResolveA(l, "host.test").Await(tk))
		}
		assert.ErrorContains(t, askWith("mistake"), "resolv.conf names no usable server")
		assert.NoError(t, askWith(servers[0]))
		uvdns.AgeResolvConf(l)
		assert.ErrorIs(t, askWith(servers[1]), uvdns.ErrRefused)
	})
}

func TestAServerOnIPv6(t *testing.T) {
	testkit.NoLeaks(t)
	addr, stop, err := dnstest.Start("::1", answerWell)
	if err != nil {
		t.Skip("no IPv6 on loopback: ", err)
	}
	defer stop()
	requireGood(t, uvdns.Resolver{Servers: []string{addr}})
}

func TestAResolverServesADialer(t *testing.T) {
	r := serve(t, func(r *request) { r.Answer(&dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}}) })
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		dialer := uvnet.Dialer{Lookup: func(host string) *uv.Promise[[]netip.Addr] { return r.ResolveA(t.Context(), l, host) }}
		_, port, _ := net.SplitHostPort(r.Servers[0])
		socket := testkit.Must(dialer.Dial(t.Context(), l, "tcp", "host.test:"+port).Await(tk))
		defer socket.Close()
		assert.Equal(t, r.Servers[0], socket.RemoteAddr().String())
	})
}

func TestMisuse(t *testing.T) {
	r := serve(t, answerWell)
	ask := func(ctx context.Context, l *uv.Loop) error {
		return testkit.PanicOf(func() { r.ResolveA(ctx, l, "host.test") })
	}
	var loop *uv.Loop
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		loop = l
		var none context.Context
		assert.ErrorContains(t, ask(none, l), "nil context")
		testkit.Elsewhere(func() { assert.ErrorIs(t, ask(t.Context(), l), uv.ErrWrongGoroutine) })
	})
	assert.ErrorIs(t, ask(t.Context(), loop), uv.ErrStopped)
	assert.ErrorContains(t, ask(t.Context(), nil), "nil loop")
}

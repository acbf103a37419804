package parity

import (
	"context"
	"errors"
	"net/netip"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/go-libuv/libuv/internal/dnstest"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvdns"
)

var dnsZone = map[dnsmessage.Type][]dnsmessage.ResourceBody{
	dnsmessage.TypeA:     {&dnsmessage.AResource{A: [4]byte{192, 0, 2, 2}}, &dnsmessage.AResource{A: [4]byte{192, 0, 2, 1}}},
	dnsmessage.TypeAAAA:  {&dnsmessage.AAAAResource{AAAA: netip.MustParseAddr("2001:db8::1").As16()}},
	dnsmessage.TypeCNAME: {&dnsmessage.CNAMEResource{CNAME: dnsmessage.MustNewName("real.test.")}},
	dnsmessage.TypeMX: {
		&dnsmessage.MXResource{Pref: 20, MX: dnsmessage.MustNewName("b.test.")},
		&dnsmessage.MXResource{Pref: 10, MX: dnsmessage.MustNewName("a.test.")},
	},
	dnsmessage.TypeNS:  {&dnsmessage.NSResource{NS: dnsmessage.MustNewName("ns.test.")}},
	dnsmessage.TypeTXT: {&dnsmessage.TXTResource{TXT: []string{"one", "two"}}, &dnsmessage.TXTResource{TXT: []string{"three"}}},
	dnsmessage.TypeSRV: {&dnsmessage.SRVResource{Priority: 1, Weight: 2, Port: 5060, Target: dnsmessage.MustNewName("sip.test.")}},
	dnsmessage.TypePTR: {&dnsmessage.PTRResource{PTR: dnsmessage.MustNewName("host.test.")}},
}

// answerDNS is the twin of testdata/dns/server.cjs.
func answerDNS(r *dnstest.Request) {
	label, _, _ := strings.Cut(r.Name(), ".")
	bodies := dnsZone[r.Questions[0].Type]
	rcode, fails := map[string]dnsmessage.RCode{"missing": 3, "empty": 0, "refused": 5, "broken": 2}[label]
	switch {
	case fails:
		r.Fail(rcode)
	case label == "silent":
	case label == "alias":
		r.Send(r.Reply(dnstest.Record(r.Name(), dnsZone[dnsmessage.TypeCNAME][0]),
			dnstest.Record("real.test.", bodies[0]), dnstest.Record("real.test.", bodies[1])))
	case label == "large" && r.Conn == nil:
		r.Truncate()
	case label == "old" && len(r.Additionals) > 0:
		r.Fail(dnsmessage.RCodeFormatError)
	case label == "forged":
		forgery := r.Reply(dnstest.Record(r.Name(), &dnsmessage.AResource{A: [4]byte{192, 0, 2, 66}}))
		forgery.ID ^= 1
		r.Send(forgery)
		fallthrough
	default:
		r.Answer(bodies...)
	}
}

// withDNS runs main as a task, with a resolver that asks only the program's own server.
func withDNS(r uvdns.Resolver, main func(s *script, tk *uv.Task, r uvdns.Resolver, closeServer func())) func(*script) {
	return func(s *script) {
		addr, stop, err := dnstest.Start("127.0.0.1", answerDNS)
		r.Servers = []string{testkit.Must(addr, err)}
		s.OnExit(func(error) { stop() })
		testkit.Task(s.Loop, func(tk *uv.Task) { main(s, tk, r, stop) })
	}
}

func dnsCode(err error) string {
	for cause, name := range map[error]string{
		uvdns.ErrNotFound: "ENOTFOUND", uvdns.ErrNoData: "ENODATA", uvdns.ErrTimeout: "ETIMEOUT", uvdns.ErrRefused: "EREFUSED",
		uvdns.ErrServerFailure: "ESERVFAIL", uvdns.ErrBadName: "EBADNAME", context.Canceled: "ECANCELLED",
	} {
		if errors.Is(err, cause) {
			return name
		}
	}
	return code(err)
}

func logRecords[T any](s *script, tk *uv.Task, records *uv.Promise[[]T], before ...any) {
	for _, record := range testkit.Must(records.Await(tk)) {
		before = append(before, record)
	}
	s.log(before...)
}

func TestDNS(t *testing.T) {
	ctx := t.Context()
	compare(t, "dns", map[string]func(*script){
		"records": withDNS(uvdns.Resolver{}, func(s *script, tk *uv.Task, r uvdns.Resolver, _ func()) {
			logRecords(s, tk, r.ResolveA(ctx, s.Loop, "host.test"))
			logRecords(s, tk, r.ResolveAAAA(ctx, s.Loop, "host.test"))
			logRecords(s, tk, r.ResolveCNAME(ctx, s.Loop, "host.test"))
			logRecords(s, tk, r.ResolveNS(ctx, s.Loop, "host.test"))
			logRecords(s, tk, r.ResolvePTR(ctx, s.Loop, "1.2.0.192.in-addr.arpa"))
			for _, mx := range testkit.Must(r.ResolveMX(ctx, s.Loop, "host.test").Await(tk)) {
				s.log(mx.Pref, mx.Host)
			}
			for _, pieces := range testkit.Must(r.ResolveTXT(ctx, s.Loop, "host.test").Await(tk)) {
				s.log(strings.Join(pieces, "|"))
			}
			for _, srv := range testkit.Must(r.ResolveSRV(ctx, s.Loop, "_sip._tcp.test").Await(tk)) {
				s.log(srv.Target, srv.Port, srv.Priority, srv.Weight)
			}
		}),
		"detours": withDNS(uvdns.Resolver{}, func(s *script, tk *uv.Task, r uvdns.Resolver, _ func()) {
			for _, host := range []string{"alias.test", "large.test", "old.test", "forged.test", "bücher.test"} {
				logRecords(s, tk, r.ResolveA(ctx, s.Loop, host), host)
			}
		}),
		"failures": withDNS(uvdns.Resolver{Tries: 1}, func(s *script, tk *uv.Task, r uvdns.Resolver, closeServer func()) {
			ask := func(host string) { s.log(host, dnsCode(testkit.ErrorOf(r.ResolveA(ctx, s.Loop, host).Await(tk)))) }
			for _, host := range []string{"missing.test", "empty.test", "refused.test", "broken.test", "bad..test"} {
				ask(host)
			}
			closeServer()
			ask("closed.test")
		}),
		"timeout": withDNS(uvdns.Resolver{Timeout: 20 * time.Millisecond, Tries: 1}, func(s *script, tk *uv.Task, r uvdns.Resolver, _ func()) {
			silent := r.ResolveA(ctx, s.Loop, "silent.test")
			s.log("asked")
			s.log(dnsCode(testkit.ErrorOf(silent.Await(tk))))
		}),
		"order": withDNS(uvdns.Resolver{}, func(s *script, tk *uv.Task, r uvdns.Resolver, _ func()) {
			ctx, cancel := context.WithCancel(ctx)
			silent, answered := r.ResolveA(ctx, s.Loop, "silent.test"), r.ResolveA(ctx, s.Loop, "host.test")
			s.log("asked")
			testkit.Must(answered.Await(tk))
			s.log("answer")
			s.SetTimeout(0, func() {
				s.log("timer")
				cancel()
			})
			s.SetImmediate(s.logs("immediate"))
			s.NextTick(s.logs("tick"))
			s.QueueMicrotask(s.logs("microtask"))
			s.log(dnsCode(testkit.ErrorOf(silent.Await(tk))))
		}),
		"lookup": func(s *script) {
			testkit.Task(s.Loop, func(tk *uv.Task) {
				for _, host := range []string{"localhost", "127.0.0.1"} {
					logRecords(s, tk, uvdns.LookupContext(ctx, s.Loop, "ip4", host))
				}
				s.log(strings.HasPrefix(testkit.Must(uvdns.ReverseLookup(s.Loop, netip.MustParseAddr("127.0.0.1")).Await(tk)), "localhost"))
			})
			s.log("asked")
		},
	})
}

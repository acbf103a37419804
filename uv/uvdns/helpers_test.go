package uvdns_test

import (
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/go-libuv/libuv/internal/dnstest"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvdns"
)

type (
	request = dnstest.Request
	message = dnsmessage.Message
)

const (
	// patient is a timeout that no test waits for, and brief one that tests do.
	patient = time.Minute
	brief   = 30 * time.Millisecond
)

var (
	record    = dnstest.Record
	name      = dnsmessage.MustNewName
	good      = &dnsmessage.AResource{A: [4]byte{192, 0, 2, 1}}
	forged    = &dnsmessage.AResource{A: [4]byte{192, 0, 2, 66}}
	goodAddrs = []netip.Addr{netip.AddrFrom4(good.A)}
)

func answerWell(r *request) { r.Answer(good) }

func ignore(*request) {}

func alias(from, to string) dnsmessage.Resource {
	return record(from, &dnsmessage.CNAMEResource{CNAME: name(to)})
}

// serve starts a server for each handler, and returns a patient resolver that asks each once.
func serve(t *testing.T, handlers ...func(*request)) uvdns.Resolver {
	testkit.NoLeaks(t)
	r := uvdns.Resolver{Timeout: patient, Tries: 1}
	for _, handle := range handlers {
		addr, stop, err := dnstest.Start("127.0.0.1", handle)
		require.NoError(t, err)
		t.Cleanup(stop)
		r.Servers = append(r.Servers, addr)
	}
	return r
}

// deadServer returns an address that refuses datagrams. It stays taken, by a socket
// that is connected elsewhere.
func deadServer(t *testing.T) string {
	testkit.NoLeaks(t)
	peer := testkit.Must(net.ListenPacket("udp", "127.0.0.1:0"))
	taken := testkit.Must(net.Dial("udp", peer.LocalAddr().String()))
	t.Cleanup(func() { _, _ = peer.Close(), taken.Close() })
	return taken.LocalAddr().String()
}

// await runs a loop for one promise.
func await[T any](t *testing.T, start func(l *uv.Loop) *uv.Promise[T]) (result T, err error) {
	t.Helper()
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) { result, err = start(l).Await(tk) })
	return result, err
}

func resolveA(t *testing.T, r uvdns.Resolver, host string) ([]netip.Addr, error) {
	t.Helper()
	return await(t, func(l *uv.Loop) *uv.Promise[[]netip.Addr] { return r.ResolveA(t.Context(), l, host) })
}

func requireGood(t *testing.T, r uvdns.Resolver) {
	t.Helper()
	found, err := resolveA(t, r, "host.test")
	require.NoError(t, err)
	require.Equal(t, goodAddrs, found)
}

// A tally is what a handler notes, for the test to read.
type tally[T any] chan T

func newTally[T any]() tally[T] { return make(tally[T], 1<<15) }

func (c tally[T]) all() (values []T) {
	for len(c) > 0 {
		values = append(values, <-c)
	}
	return values
}

package uvdns_test

import (
	"context"
	"net"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvdns"
)

var loopback = netip.MustParseAddr("127.0.0.1")

func TestLookUpLocalhostBothWays(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		assert.Contains(t, testkit.Must(uvdns.Lookup(l, "localhost").Await(tk)), loopback)
		assert.Equal(t, []netip.Addr{loopback}, testkit.Must(uvdns.LookupContext(t.Context(), l, "ip4", "localhost").Await(tk)))
		for _, ip := range []netip.Addr{loopback, netip.AddrFrom16(loopback.As16())} {
			assert.Contains(t, testkit.Must(uvdns.ReverseLookup(l, ip).Await(tk)), "localhost")
		}
	})
}

func TestWhatNeedsNoLookupNeedsNoPool(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		defer testkit.BlockPool(t, l.Raw())()
		lookUp := func(network, host string) ([]netip.Addr, error) {
			return uvdns.LookupContext(t.Context(), l, network, host).Await(tk)
		}
		for network, host := range map[string]string{"ip": "::1", "ip4": "127.0.0.1", "ip6": "fe80::1%lo"} {
			assert.Equal(t, []netip.Addr{netip.MustParseAddr(host)}, testkit.Must(lookUp(network, host)))
		}
		assert.ErrorIs(t, testkit.ErrorOf(lookUp("ip6", "127.0.0.1")), uvdns.ErrNoData)
		assert.ErrorIs(t, testkit.ErrorOf(lookUp("ip4", "::1")), uvdns.ErrNoData)
		assert.ErrorIs(t, testkit.ErrorOf(lookUp("tcp", "localhost")), net.UnknownNetworkError("tcp"))
		for _, bad := range []string{"", "localhost\x00", strings.Repeat("localhost", 30)} {
			assert.ErrorIs(t, testkit.ErrorOf(lookUp("ip", bad)), uvdns.ErrBadName)
		}
		assert.ErrorIs(t, testkit.ErrorOf(uvdns.ReverseLookup(l, netip.Addr{}).Await(tk)), uvdns.ErrBadName)
	})
}

func TestAQueuedLookupIsCancelled(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		defer testkit.BlockPool(t, l.Raw())()
		ctx, cancel := context.WithCancel(t.Context())
		forward, reverse := uvdns.LookupContext(ctx, l, "ip", "localhost"), uvdns.ReverseLookupContext(ctx, l, loopback)
		both := uv.AllSettled(l,
			uv.Convert(forward, func([]netip.Addr) bool { return true }), uv.Convert(reverse, func(string) bool { return true }))
		cancel()
		for _, result := range testkit.Must(both.Await(tk)) {
			assert.ErrorIs(t, result.Err, context.Canceled)
		}
	})
}

func TestALoopThatStopsHearsNoMoreOfItsLookups(t *testing.T) {
	testkit.NoLeaks(t)
	require.NoError(t, uv.Run(func(l *uv.Loop) {
		uvdns.Lookup(l, "localhost").Finally(func() { t.Error("settled") })
		uvdns.ReverseLookup(l, loopback).Finally(func() { t.Error("settled") })
		l.Stop()
	}))
}

// A real failure would need a query to the machine's name servers.
func TestErrorsOfTheSystemMatchBothWays(t *testing.T) {
	for code, cause := range map[libuv.Errno]error{
		libuv.EAI_NONAME: uvdns.ErrNotFound, libuv.EAI_NODATA: uvdns.ErrNoData,
		libuv.EAI_AGAIN: uvdns.ErrServerFailure, libuv.EMFILE: libuv.EMFILE,
	} {
		err := uvdns.Explain(&libuv.Error{Op: "uv_getaddrinfo", Code: code})
		assert.ErrorIs(t, err, cause)
		assert.ErrorIs(t, err, code)
	}
}

package reqs_test

import (
	"net"
	"net/netip"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
)

func TestGetAddrInfo(t *testing.T) {
	loop := testkit.NewLoop(t)
	lookUp := func(host, service string, hints reqs.Hints) (found []reqs.AddrInfo, err error) {
		var outcome testkit.Outcome
		if _, err := reqs.GetAddrInfo(loop, host, service, hints, func(all []reqs.AddrInfo, err error) {
			found = all
			outcome.Done(err)
		}); err != nil {
			return nil, err
		}
		return found, outcome.Await(t, loop)
	}
	tcp4 := reqs.Hints{Family: libuv.IPv4, Socket: reqs.StreamSocket}
	want := reqs.AddrInfo{Addr: netip.MustParseAddrPort("127.0.0.1:80"), Socket: reqs.StreamSocket, Protocol: testkit.ByPlatform(syscall.IPPROTO_TCP, 0)}
	assert.Equal(t, want, testkit.Must(lookUp("localhost", "80", tcp4))[0])
	assert.Equal(t, want, testkit.Must(lookUp("", "80", tcp4))[0])

	numeric := reqs.Hints{Flags: reqs.AddrNumericHost | reqs.AddrCanonicalName}
	scoped := "fe80::1%" + testkit.ByPlatform(testkit.Must(net.InterfaceByIndex(1)).Name, "1")
	found := testkit.Must(lookUp(scoped, "", numeric))[0]
	assert.Equal(t, netip.MustParseAddr(scoped), found.Addr.Addr())
	assert.NotEmpty(t, found.CanonicalName)
	assert.ErrorIs(t, testkit.ErrorOf(lookUp("localhost", "", numeric)), libuv.EAI_NONAME)
	for _, host := range []string{"", "127.0.0.1\x00x", strings.Repeat("0", 256)} {
		assert.ErrorIs(t, testkit.ErrorOf(lookUp(host, "", numeric)), libuv.EINVAL)
	}
}

func TestGetNameInfo(t *testing.T) {
	loop := testkit.NewLoop(t)
	var got []string
	record := func(host, service string, err error) {
		assert.NoError(t, err)
		got = append(got, host, service)
	}
	testkit.Must(reqs.GetNameInfo(loop, netip.MustParseAddrPort("[::1]:80"), reqs.NameNumericHost|reqs.NameNumericService, record))
	testkit.Run(t, loop)
	assert.Equal(t, []string{"::1", "80"}, got)
	assert.ErrorIs(t, testkit.ErrorOf(reqs.GetNameInfo(loop, netip.AddrPort{}, 0, record)), libuv.EINVAL)
}

func TestCancellingLookupsAndRandom(t *testing.T) {
	loop := testkit.NewLoop(t)
	defer testkit.BlockPool(t, loop)()
	var address, name, random testkit.Outcome
	require.NoError(t, testkit.Must(reqs.GetAddrInfo(loop, "localhost", "", reqs.Hints{},
		func(_ []reqs.AddrInfo, err error) { address.Done(err) })).Cancel())
	require.NoError(t, testkit.Must(reqs.GetNameInfo(loop, netip.MustParseAddrPort("127.0.0.1:0"), reqs.NameNumericHost,
		func(_, _ string, err error) { name.Done(err) })).Cancel())
	require.NoError(t, testkit.Must(reqs.ReadRandom(loop, nil, random.Done)).Cancel())
	assert.ErrorIs(t, address.Await(t, loop), libuv.EAI_CANCELED)
	assert.ErrorIs(t, name.Await(t, loop), libuv.EAI_CANCELED)
	assert.ErrorIs(t, random.Await(t, loop), libuv.ECANCELED)
}

func TestReadRandom(t *testing.T) {
	loop := testkit.NewLoop(t)
	var filled testkit.Outcome
	p := make([]byte, 1<<16)
	testkit.Must(reqs.ReadRandom(loop, p, filled.Done))
	require.NoError(t, filled.Await(t, loop))
	assert.NotEqual(t, make([]byte, 32), p[len(p)-32:])
	assert.NotEqual(t, p[:32], p[32:64])
}

//go:build unix

package sysinfo_test

import (
	"fmt"
	"net"
	"os/user"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/sysinfo"
)

func TestUsers(t *testing.T) {
	want, got := must(user.Current()), must(sysinfo.CurrentUser())
	assert.Equal(t, []string{want.Username, want.Uid, want.HomeDir}, []string{got.Name, strconv.Itoa(got.UID), got.Home})
	if same, err := sysinfo.LookupUser(got.UID); testkit.Since(t, 45, err) {
		assert.Equal(t, got, same)
		assert.ErrorIs(t, testkit.ErrorOf(sysinfo.LookupUser(1<<32)), libuv.ENOENT, "it must not wrap around to root")
		assert.Equal(t, must(user.LookupGroupId(want.Gid)).Name, must(sysinfo.LookupGroup(got.GID)).Name)
	}
}

func TestInterfaces(t *testing.T) {
	for _, want := range must(net.Interfaces()) {
		assert.Equal(t, want.Name, must(sysinfo.InterfaceName(uint32(want.Index))))
		assert.Equal(t, want.Name, must(sysinfo.InterfaceZone(uint32(want.Index))))
	}
	assert.ErrorIs(t, testkit.ErrorOf(sysinfo.InterfaceName(1<<30)), libuv.ENXIO)
	for _, address := range must(sysinfo.InterfaceAddresses()) {
		assert.Contains(t, fmt.Sprint(must(net.InterfaceAddrs())), address.Prefix.String())
	}
}

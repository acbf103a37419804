package uvdns

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/go-libuv/libuv/internal/native"
)

var askSystem = askInterfaces

// Windows lists addresses from here on an interface that has no server of its own.
var placeholders = netip.MustParsePrefix("fec0:0:0:ffff::/64")

func askInterfaces() (Resolver, error) {
	const flags = windows.GAA_FLAG_SKIP_UNICAST | windows.GAA_FLAG_SKIP_ANYCAST | windows.GAA_FLAG_SKIP_MULTICAST
	var first *windows.IpAdapterAddresses
	err := error(windows.ERROR_BUFFER_OVERFLOW)
	for size := uint32(16 << 10); errors.Is(err, windows.ERROR_BUFFER_OVERFLOW); {
		first = (*windows.IpAdapterAddresses)(unsafe.Pointer(&make([]byte, size)[0]))
		err = windows.GetAdaptersAddresses(windows.AF_UNSPEC, flags, 0, first, &size)
	}
	if err != nil && !errors.Is(err, windows.ERROR_NO_DATA) {
		return Resolver{}, os.NewSyscallError("GetAdaptersAddresses", err)
	}
	var conf strings.Builder
	for adapter := first; adapter != nil; adapter = adapter.Next {
		for server := adapter.FirstDnsServerAddress; server != nil && adapter.OperStatus == windows.IfOperStatusUp; server = server.Next {
			if ip := native.AddrPort(unsafe.Pointer(server.Address.Sockaddr)).Addr(); !placeholders.Contains(ip.WithZone("")) {
				fmt.Fprintln(&conf, "nameserver", ip)
			}
		}
	}
	return parseConf(conf.String())
}

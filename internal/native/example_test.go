package native_test

import (
	"fmt"
	"net/netip"

	"github.com/go-libuv/libuv/internal/native"
)

func ExampleSockaddr() {
	var sockaddr native.Sockaddr
	err := sockaddr.Set("example", netip.MustParseAddrPort("[::1]:80"))
	fmt.Println(native.AddrPort(sockaddr.Ptr()), err)
	// Output: [::1]:80 <nil>
}

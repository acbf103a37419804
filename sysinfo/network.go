package sysinfo

// #include "uv.h"
import "C"

import (
	"net"
	"net/netip"
	"unsafe"

	"github.com/go-libuv/libuv/internal/native"
)

// InterfaceAddress is a uv_interface_address_t: one address of a network
// interface.
type InterfaceAddress struct {
	Name     string
	Hardware net.HardwareAddr
	Prefix   netip.Prefix // the address, and the length of its network's mask
	Internal bool         // it is a loopback interface
}

// InterfaceAddresses wraps uv_interface_addresses, for the interfaces that are up.
func InterfaceAddresses() ([]InterfaceAddress, error) {
	var addresses *C.uv_interface_address_t
	var count C.int
	if err := check("uv_interface_addresses", C.uv_interface_addresses(&addresses, &count)); err != nil {
		return nil, err
	}
	defer C.uv_free_interface_addresses(addresses, count)
	return convertAll(addresses, count, func(a *C.uv_interface_address_t) InterfaceAddress {
		ip, mask := native.AddrPort(unsafe.Pointer(&a.address)).Addr(), native.AddrPort(unsafe.Pointer(&a.netmask)).Addr()
		bits, _ := net.IPMask(mask.AsSlice()).Size()
		return InterfaceAddress{
			C.GoString(a.name), C.GoBytes(unsafe.Pointer(&a.phys_addr), C.int(len(a.phys_addr))),
			netip.PrefixFrom(ip, bits), a.is_internal != 0,
		}
	}), nil
}

// InterfaceName wraps uv_if_indextoname.
func InterfaceName(index uint32) (string, error) {
	return text("uv_if_indextoname", func(buffer *C.char, size *C.size_t) C.int {
		return C.uv_if_indextoname(C.uint(index), buffer, size)
	})
}

// InterfaceZone wraps uv_if_indextoiid: the interface as the zone of an IPv6
// address.
func InterfaceZone(index uint32) (string, error) {
	return text("uv_if_indextoiid", func(buffer *C.char, size *C.size_t) C.int {
		return C.uv_if_indextoiid(C.uint(index), buffer, size)
	})
}

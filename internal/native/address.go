package native

// #include "uv.h"
import "C"

import (
	"cmp"
	"encoding/binary"
	"errors"
	"net/netip"
	"strconv"
	"unsafe"

	"github.com/go-libuv/libuv/internal/uverr"
)

// Sockaddr has room for a sockaddr_in or a sockaddr_in6, and no other family
// can be put in it: libuv aborts on some.
type Sockaddr struct{ storage C.struct_sockaddr_in6 }

// SockaddrSize is the size of a [Sockaddr].
const SockaddrSize = C.sizeof_struct_sockaddr_in6

var (
	errNoAddress = errors.New("not a valid IP address")
	errZone      = errors.New("the address's zone names no interface")
)

// Set converts address.
func (s *Sockaddr) Set(op string, address netip.AddrPort) error {
	ip := address.Addr()
	switch {
	case !ip.IsValid():
		return uverr.Refuse(op, errNoAddress)
	case ip.Is4():
		v4 := (*C.struct_sockaddr_in)(s.Ptr())
		v4.sin_family, *(*[4]byte)(unsafe.Pointer(&v4.sin_addr)) = C.AF_INET, ip.As4()
	default:
		scope, ok := scopeOf(ip.Zone())
		if !ok {
			return uverr.At(uverr.Refuse(op, errZone), address.String())
		}
		v6 := &s.storage
		v6.sin6_family, *scopeIn(v6) = C.AF_INET6, scope
		*(*[16]byte)(unsafe.Pointer(&v6.sin6_addr)) = ip.As16()
	}
	binary.BigEndian.PutUint16(portOf(s.Ptr()), address.Port())
	return nil
}

// Ptr returns a struct sockaddr*.
func (s *Sockaddr) Ptr() unsafe.Pointer { return unsafe.Pointer(&s.storage) }

// portOf relies on both families having the port in the same place.
func portOf(sockaddr unsafe.Pointer) []byte {
	return (*[2]byte)(unsafe.Pointer(&(*C.struct_sockaddr_in)(sockaddr).sin_port))[:]
}

// scopeIn finds sin6_scope_id, which follows the address. Windows has it in a union.
func scopeIn(v6 *C.struct_sockaddr_in6) *uint32 {
	return (*uint32)(unsafe.Add(unsafe.Pointer(&v6.sin6_addr), unsafe.Sizeof(v6.sin6_addr)))
}

func scopeOf(zone string) (scope uint32, ok bool) {
	if zone == "" {
		return 0, true
	}
	if index := interfaceIndex(zone); index != 0 {
		return index, true
	}
	index, err := strconv.ParseUint(zone, 10, 32)
	return uint32(index), err == nil
}

func zoneOf(scope uint32) string {
	if scope == 0 {
		return ""
	}
	return cmp.Or(interfaceName(scope), strconv.FormatUint(uint64(scope), 10))
}

// AddrPort converts a struct sockaddr*. The result is zero for nil, and for a
// family that is not IP.
func AddrPort(sockaddr unsafe.Pointer) netip.AddrPort {
	var ip netip.Addr
	switch v4 := (*C.struct_sockaddr_in)(sockaddr); {
	case v4 != nil && v4.sin_family == C.AF_INET:
		ip = netip.AddrFrom4(*(*[4]byte)(unsafe.Pointer(&v4.sin_addr)))
	case v4 != nil && v4.sin_family == C.AF_INET6:
		v6 := (*C.struct_sockaddr_in6)(sockaddr)
		ip = netip.AddrFrom16(*(*[16]byte)(unsafe.Pointer(&v6.sin6_addr))).WithZone(zoneOf(*scopeIn(v6)))
	default:
		return netip.AddrPort{}
	}
	return netip.AddrPortFrom(ip, binary.BigEndian.Uint16(portOf(sockaddr)))
}

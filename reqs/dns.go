package reqs

// #include "uv.h"
import "C"

import (
	"net/netip"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
)

// AddrLookup is a uv_getaddrinfo_t. Lookups of both kinds occupy at most half
// of the pool, rounded up.
type AddrLookup struct{ request }

// NameLookup is a uv_getnameinfo_t.
type NameLookup struct{ request }

// SocketType is a type of socket.
type SocketType int

// The types of socket.
const (
	AnySocket      SocketType = 0
	StreamSocket   SocketType = C.SOCK_STREAM
	DatagramSocket SocketType = C.SOCK_DGRAM
)

// AddrFlags are getaddrinfo's AI_ flags.
type AddrFlags int

// The flags of [Hints].
const (
	AddrPassive        AddrFlags = C.AI_PASSIVE
	AddrCanonicalName  AddrFlags = C.AI_CANONNAME
	AddrNumericHost    AddrFlags = C.AI_NUMERICHOST
	AddrNumericService AddrFlags = C.AI_NUMERICSERV
	AddrV4Mapped       AddrFlags = C.AI_V4MAPPED
	AddrAll            AddrFlags = C.AI_ALL
	AddrConfigured     AddrFlags = C.AI_ADDRCONFIG
)

// Hints narrow an address lookup. The zero value asks for everything.
type Hints struct {
	Flags    AddrFlags
	Family   libuv.Family
	Socket   SocketType
	Protocol int
}

// AddrInfo is one result of an address lookup.
type AddrInfo struct {
	Addr          netip.AddrPort
	Socket        SocketType
	Protocol      int
	CanonicalName string // on the first result, with [AddrCanonicalName]
}

// GetAddrInfo wraps uv_getaddrinfo. Either host or service may be empty.
func GetAddrInfo(loop *libuv.Loop, host, service string, hints Hints, done func([]AddrInfo, error)) (*AddrLookup, error) {
	const op = "uv_getaddrinfo"
	err := native.CheckText(op, host, service)
	switch {
	case err != nil:
		return nil, err
	case done == nil:
		return nil, uverr.Refuse(op, libuv.ErrNilCallback)
	case hostIsTooLong(host):
		return nil, uverr.Refuse(op, errLongHost)
	}
	r, payload := new(AddrLookup), native.Payload{Kind: C.UV_GETADDRINFO, Text: [2]string{host, service}}
	err = r.submit(loop, op, &payload,
		func(m native.Memory) libuv.Errno {
			for i, text := range payload.Text {
				if text == "" {
					m.Text[i] = nil
				}
			}
			return libuv.Errno(C.uv_getaddrinfo((*C.uv_loop_t)(m.Loop), (*C.uv_getaddrinfo_t)(m.Request),
				C.uv_getaddrinfo_cb(C.gouv_after_getaddrinfo), (*C.char)(m.Text[0]), (*C.char)(m.Text[1]),
				&C.struct_addrinfo{
					ai_flags: C.int(hints.Flags), ai_family: C.int(hints.Family),
					ai_socktype: C.int(hints.Socket), ai_protocol: C.int(hints.Protocol),
				}))
		},
		native.CompletionFunc(func(status libuv.Errno) {
			if status < 0 {
				done(nil, uverr.Err(op, host, status))
				return
			}
			first := (*C.uv_getaddrinfo_t)(r.state.Ptr()).addrinfo
			var found []AddrInfo
			for ai := first; ai != nil; ai = ai.ai_next {
				found = append(found, AddrInfo{
					Addr: native.AddrPort(unsafe.Pointer(ai.ai_addr)), Socket: SocketType(ai.ai_socktype), Protocol: int(ai.ai_protocol),
				})
			}
			if first != nil && hints.Flags&AddrCanonicalName != 0 { // musl gives it to every result, unasked
				found[0].CanonicalName = C.GoString(first.ai_canonname)
			}
			done(found, nil)
		}))
	return submitted(r, uverr.At(err, host))
}

// NameFlags are getnameinfo's NI_ flags.
type NameFlags int

// The flags of [GetNameInfo].
const (
	NameRequired       NameFlags = C.NI_NAMEREQD
	NameDatagram       NameFlags = C.NI_DGRAM
	NameUnqualified    NameFlags = C.NI_NOFQDN
	NameNumericHost    NameFlags = C.NI_NUMERICHOST
	NameNumericService NameFlags = C.NI_NUMERICSERV
)

// GetNameInfo wraps uv_getnameinfo.
func GetNameInfo(
	loop *libuv.Loop, address netip.AddrPort, flags NameFlags, done func(host, service string, err error),
) (*NameLookup, error) {
	const op = "uv_getnameinfo"
	var sockaddr native.Sockaddr
	err := sockaddr.Set(op, address)
	switch {
	case err != nil:
		return nil, err
	case done == nil:
		return nil, uverr.Refuse(op, libuv.ErrNilCallback)
	}
	r := new(NameLookup)
	err = r.submit(loop, op, &native.Payload{Kind: C.UV_GETNAMEINFO},
		func(m native.Memory) libuv.Errno {
			return libuv.Errno(C.uv_getnameinfo((*C.uv_loop_t)(m.Loop), (*C.uv_getnameinfo_t)(m.Request),
				C.uv_getnameinfo_cb(C.gouv_after_getnameinfo), (*C.struct_sockaddr)(sockaddr.Ptr()), C.int(flags)))
		},
		native.CompletionFunc(func(status libuv.Errno) {
			if status < 0 {
				done("", "", uverr.Err(op, address.String(), status))
				return
			}
			req := (*C.uv_getnameinfo_t)(r.state.Ptr())
			done(C.GoString(&req.host[0]), C.GoString(&req.service[0]), nil)
		}))
	return submitted(r, err)
}

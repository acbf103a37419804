package uvdns

import (
	"encoding/binary"
	"fmt"
	"net/netip"

	"golang.org/x/net/dns/dnsmessage"
)

// Names are read and written here, since dnsmessage refuses a whole message if any label in
// it has a dot. That is legal, and usual in the mailbox of an SOA record.

const (
	headerSize  = 12
	maxWireName = 255
	pointerMark = 0xc0
)

var (
	errShort    = fmt.Errorf("%w: it ends in the middle of a record", ErrMalformed)
	errWireName = fmt.Errorf("%w: a name is too long, or badly compressed", ErrMalformed)
)

// A question is a name and a type of record.
type question struct {
	name  string // with no final dot, and a backslash before a dot or backslash in a label
	kind  dnsmessage.Type
	class dnsmessage.Class
}

func (q question) equals(other question) bool {
	return q.kind == other.kind && q.class == other.class && sameName(q.name, other.name)
}

// A resource is a record of any type, whose data has not been read.
type resource struct {
	question
	ttl  uint32
	data reader
}

// A record is the data of a resource. Its type says which fields are set.
type record struct {
	addr                   netip.Addr
	host                   string
	priority, weight, port uint16
	text                   []string
}

// A reader takes the fields of a part of a message. After an error they are all zero.
type reader struct {
	message []byte // all of it, for compressed names
	rest    []byte
	err     error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.rest, r.err = nil, err
	}
}

func (r *reader) bytes(n int) []byte {
	if n > len(r.rest) {
		r.fail(errShort)
		return make([]byte, n)
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) uint8() uint8   { return r.bytes(1)[0] }
func (r *reader) uint16() uint16 { return binary.BigEndian.Uint16(r.bytes(2)) }
func (r *reader) uint32() uint32 { return binary.BigEndian.Uint32(r.bytes(4)) }

func (r *reader) name() string {
	text := make([]byte, 0, maxWireName)
	source, elsewhere := r, reader{}
	// No name has more pointers than it can have labels, unless they form a cycle.
	for length, pointers := 1, 0; length <= maxWireName && pointers <= maxWireName/2; {
		size := source.uint8()
		switch {
		case source.err != nil:
			r.fail(source.err)
			return ""
		case size == 0:
			return string(text)
		case size >= pointerMark:
			offset := int(size-pointerMark)<<8 | int(source.uint8())
			elsewhere.rest = r.message[min(offset, len(r.message)):]
			source = &elsewhere
			pointers++
		case size > maxLabel:
			r.fail(errWireName)
			return ""
		default:
			text = appendLabel(text, source.bytes(int(size)))
			length += 1 + int(size)
		}
	}
	r.fail(errWireName)
	return ""
}

func (r *reader) question() question {
	return question{r.name(), dnsmessage.Type(r.uint16()), dnsmessage.Class(r.uint16())}
}

// resources reads count of them. It stops at an error, so a false count costs nothing.
func (r *reader) resources(count uint16) (all []resource) {
	for len(all) < int(count) && r.err == nil {
		next := resource{question: r.question(), ttl: r.uint32()}
		next.data = reader{message: r.message, rest: r.bytes(int(r.uint16()))}
		all = append(all, next)
	}
	return all
}

// record reads the data of one of the types that can be asked for.
func (res resource) record() (rec record, _ error) {
	r := &res.data
	switch res.kind {
	case dnsmessage.TypeA:
		rec.addr = netip.AddrFrom4([4]byte(r.bytes(4)))
	case dnsmessage.TypeAAAA:
		rec.addr = netip.AddrFrom16([16]byte(r.bytes(16)))
	case dnsmessage.TypeMX:
		rec.priority, rec.host = r.uint16(), r.name()
	case dnsmessage.TypeSRV:
		rec.priority, rec.weight, rec.port, rec.host = r.uint16(), r.uint16(), r.uint16(), r.name()
	case dnsmessage.TypeTXT:
		for len(r.rest) > 0 {
			rec.text = append(rec.text, string(r.bytes(int(r.uint8()))))
		}
	default: // CNAME, NS and PTR
		rec.host = r.name()
	}
	if len(r.rest) > 0 {
		r.fail(fmt.Errorf("%w: a record is longer than its fields", ErrMalformed))
	}
	return rec, r.err
}

// appendQuery adds a query to p. Its question has been checked.
func appendQuery(p []byte, id uint16, q question, edns bool) []byte {
	const recursionDesired = 1 << 8
	var additionals uint16
	if edns {
		additionals = 1
	}
	p = appendFields(p, id, recursionDesired, 1, 0, 0, additionals)
	for label := range labels(q.name) {
		p = append(append(p, byte(len(label))), label...)
	}
	p = appendFields(append(p, 0), uint16(q.kind), uint16(q.class))
	if edns { // a record of the root, whose class is a size, with no flags and no data
		p = appendFields(append(p, 0), uint16(dnsmessage.TypeOPT), maxDatagram, 0, 0, 0)
	}
	return p
}

func appendFields(p []byte, fields ...uint16) []byte {
	for _, field := range fields {
		p = binary.BigEndian.AppendUint16(p, field)
	}
	return p
}

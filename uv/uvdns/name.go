package uvdns

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/net/idna"
)

const (
	maxName  = 253
	maxLabel = 63
)

// international allows the underscores of service names, unlike [idna.Lookup].
var international = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.BidiRule())

// questionName returns the name that is sent for what the user wrote.
func questionName(name string, kind dnsmessage.Type) (_ dnsmessage.Name, err error) {
	if kind == dnsmessage.TypePTR {
		if ip, err := netip.ParseAddr(name); err == nil {
			name = reverseName(ip.Unmap())
		}
	}
	if len(name) > maxName*utf8.UTFMax || !utf8.ValidString(name) {
		return dnsmessage.Name{}, ErrBadName
	}
	if utf8.RuneCountInString(name) < len(name) {
		if name, err = international.ToASCII(name); err != nil {
			return dnsmessage.Name{}, fmt.Errorf("%w: %w", ErrBadName, err)
		}
	}
	if !isName(name) {
		return dnsmessage.Name{}, ErrBadName
	}
	return dnsmessage.NewName(strings.TrimSuffix(name, ".") + ".")
}

func reverseName(ip netip.Addr) string {
	var name []byte
	for _, octet := range slices.Backward(ip.AsSlice()) {
		if ip.Is4() {
			name = fmt.Appendf(name, "%d.", octet)
		} else {
			name = fmt.Appendf(name, "%x.%x.", octet&0xf, octet>>4)
		}
	}
	if ip.Is4() {
		return string(name) + "in-addr.arpa"
	}
	return string(name) + "ip6.arpa"
}

// isName reports whether name is the root, or labels with or without a final dot. DNS
// itself allows any byte, but programs put names into logs, pages and commands.
func isName(name string) bool {
	if name == "." {
		return true
	}
	name = strings.TrimSuffix(name, ".")
	if len(name) > maxName {
		return false
	}
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || len(label) > maxLabel || strings.ContainsFunc(label, isForeign) {
			return false
		}
	}
	return true
}

// isForeign spares the marks of wildcards, and of reverse zones as in RFC 2317.
func isForeign(c rune) bool {
	alphanumeric := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
	return !alphanumeric && !strings.ContainsRune("-_*/", c)
}

// sameName ignores case in ASCII only, where [strings.EqualFold] would take a Kelvin
// sign for a K.
func sameName(a, b *dnsmessage.Name) bool {
	return slices.EqualFunc(a.Data[:a.Length], b.Data[:b.Length], func(a, b byte) bool {
		return a == b || a^b == 'a'-'A' && 'a' <= max(a, b) && max(a, b) <= 'z'
	})
}

func hostOf(name *dnsmessage.Name) string { return strings.TrimSuffix(name.String(), ".") }

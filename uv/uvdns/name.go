package uvdns

import (
	"fmt"
	"iter"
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

// international converts a name to ASCII. Unlike [idna.Lookup], it allows the underscores of
// service names.
var international = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.BidiRule())

// questionName returns the name that is sent for what the user wrote.
func questionName(name string, kind dnsmessage.Type) (_ string, err error) {
	if kind == dnsmessage.TypePTR {
		if ip, err := netip.ParseAddr(name); err == nil {
			name = reverseName(ip.Unmap())
		}
	}
	if len(name) > maxName*utf8.UTFMax || !utf8.ValidString(name) {
		return "", ErrBadName
	}
	if utf8.RuneCountInString(name) < len(name) {
		if strings.Contains(name, `\`) { // Punycode would take an escaped dot for the end of a label
			return "", ErrBadName
		}
		name, err = international.ToASCII(name)
		if err != nil {
			return "", fmt.Errorf("%w: %w", ErrBadName, err)
		}
	}
	if name == "" {
		return "", ErrBadName
	}
	if !strings.HasSuffix(name, `\.`) {
		name = strings.TrimSuffix(name, ".")
	}
	if !isName(name) {
		return "", ErrBadName
	}
	return name, nil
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

// appendLabel adds a label to the text of a name.
func appendLabel(name, label []byte) []byte {
	if len(name) > 0 {
		name = append(name, '.')
	}
	for _, c := range label {
		if c == '.' || c == '\\' {
			name = append(name, '\\')
		}
		name = append(name, c)
	}
	return name
}

// labels splits a name at each dot that has no backslash before it. The root, which is
// empty, has none.
func labels(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if name == "" {
			return
		}
		start := ""
		for part := range strings.SplitSeq(name, ".") {
			if before, escaped := strings.CutSuffix(part, `\`); escaped {
				start += before + "."
				continue
			}
			if !yield(start + part) {
				return
			}
			start = ""
		}
	}
}

// isName reports whether name, which has no final dot, may be asked for or returned. DNS
// itself allows any byte, but programs put names into logs, pages and commands.
func isName(name string) bool {
	escapes := strings.Count(name, `\.`)
	if len(name)-escapes > maxName || strings.Count(name, `\`) > escapes {
		return false
	}
	for label := range labels(name) {
		if label == "" || len(label) > maxLabel || strings.ContainsFunc(label, isForbidden) {
			return false
		}
	}
	return true
}

// isForbidden reports whether a label must not have c. The marks of wildcards are allowed, and
// those of reverse zones as in RFC 2317.
func isForbidden(c rune) bool {
	alphanumeric := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
	return !alphanumeric && !strings.ContainsRune("-_*/.", c)
}

// sameName compares names, and ignores case in ASCII only: [strings.EqualFold] would take a
// Kelvin sign for a K.
func sameName(a, b string) bool {
	return slices.EqualFunc([]byte(a), []byte(b), func(a, b byte) bool {
		return a == b || a^b == 'a'-'A' && 'a' <= max(a, b) && max(a, b) <= 'z'
	})
}

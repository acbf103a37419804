package reqs

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// Before 1.48, libuv would look up the start of a longer name (CVE-2024-24806). That holds
// for the name in ASCII, which may be several times as long as it is in UTF-8.
const maxHostLength = 255

var errLongHost = errors.New("the host name is longer than 255 bytes in ASCII")

func hostIsTooLong(host string) bool {
	if utf8.RuneCountInString(host) > maxHostLength {
		return true
	}
	length := -1
	for label := range strings.SplitSeq(otherDots.Replace(host), ".") {
		length += 1 + encodedLength([]rune(label))
	}
	return length > maxHostLength
}

var otherDots = strings.NewReplacer("。", ".", "．", ".", "｡", ".")

// encodedLength returns the length of a label in Punycode, by RFC 3492. Package idna would
// add its Unicode tables to every program.
func encodedLength(label []rune) int {
	const base, minDigit, maxDigit, skew, firstDamping = 36, 1, 26, 38, 700
	others := slices.DeleteFunc(slices.Sorted(slices.Values(label)), func(r rune) bool { return r < utf8.RuneSelf })
	handled := len(label) - len(others)
	if len(others) == 0 {
		return handled
	}
	length := len("xn--") + handled + min(handled, len("-"))
	next, delta, bias, damping := rune(utf8.RuneSelf), 0, 72, firstDamping
	for _, current := range slices.Compact(others) {
		delta += int(current-next) * (handled + 1)
		for _, r := range label {
			if r < current {
				delta++
			}
			if r != current {
				continue
			}
			for k, rest := base, delta; ; k += base {
				length++
				threshold := min(max(k-bias, minDigit), maxDigit)
				if rest < threshold {
					break
				}
				rest = (rest - threshold) / (base - threshold)
			}
			handled++
			delta /= damping
			delta += delta / handled
			for bias = 0; delta > (base-minDigit)*maxDigit/2; bias += base {
				delta /= base - minDigit
			}
			bias += base * delta / (delta + skew)
			delta, damping = 0, 2
		}
		next, delta = current+1, delta+1
	}
	return length
}

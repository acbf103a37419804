package uvdns_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv/uvdns"
)

// These tests only parse: nothing is sent to the servers that they name.

func system(t *testing.T, content string) (uvdns.Resolver, error) {
	testkit.NoLeaks(t)
	uvdns.SetResolvConf(t, content)
	return uvdns.SystemResolver()
}

func TestResolvConfAsPeopleTypeIt(t *testing.T) {
	const clean = "nameserver 192.0.2.1\nnameserver 2001:db8::1\nsearch a.test\noptions ndots:4 timeout:3 rotate attempts:1\n"
	want := uvdns.Resolver{Servers: []string{"192.0.2.1:53", "[2001:db8::1]:53"}, Timeout: 3 * time.Second, Tries: 1}
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for kind, content := range map[string]string{
		"clean":            clean,
		"no last newline":  strings.TrimSpace(clean),
		"CRLF":             with("\n", "\r\n"),
		"CR":               with("\n", "\r"),
		"byte order mark":  "\ufeff" + clean,
		"UTF-16":           testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"spaces":           with("\n", " \n\n  ", " ", "\t\u00a0", "timeout:", "timeout: "),
		"capitals":         strings.ToUpper(clean),
		"comments":         "# caf\xe9\n;nameserver 192.0.2.9\n" + with("\n", "# nameserver 192.0.2.9\n"),
		"one line":         with("\nnameserver", ","),
		"ports":            with("192.0.2.1", "192.0.2.1:53", "2001:db8::1", "[2001:db8::1]"),
		"mistakes as well": "nameserver\nnameserver dns.test\nhello\noptions timeout:x attempts\n" + clean,
		"long":             strings.Repeat("# a comment\n", 5000) + clean,
	} {
		r, err := system(t, content)
		require.NoError(t, err, kind)
		assert.Equal(t, want, r, kind)
	}
}

func TestResolvConfDefaultsAndCaps(t *testing.T) {
	local := []string{"127.0.0.1:53"}
	defaults := uvdns.Resolver{Servers: local, Timeout: 5 * time.Second, Tries: 2}
	for content, want := range map[string]uvdns.Resolver{
		"":                               defaults,
		"# none\ndomain a.test\n":        defaults,
		"nameserver 0.0.0.0":             defaults,
		"nameserver ::ffff:127.0.0.1":    defaults,
		"options timeout:0 attempts:0":   {Servers: local, Timeout: time.Second, Tries: 1},
		"options timeout:99 attempts:99": {Servers: local, Timeout: 30 * time.Second, Tries: 5},
		"nameserver fe80::1%eth0 ::":     {Servers: []string{"[fe80::1%eth0]:53", "[::1]:53"}, Timeout: 5 * time.Second, Tries: 2},
	} {
		assert.Equal(t, want, testkit.Must(system(t, content)), content)
	}
	require.NoError(t, os.Remove(uvdns.SetResolvConf(t, "")))
	assert.Equal(t, defaults, testkit.Must(uvdns.SystemResolver()))
}

func TestAResolvConfWithOnlyMistakesSaysSo(t *testing.T) {
	for content, want := range map[string]string{
		"# ours\r\nnameserver dns.test": `line 2: the name server "dns.test" is not an IP address`,
		"nameserver 192.0.2":            `line 1: the name server "192.0.2"`,
		"nameserver":                    "line 1: nameserver has no address",
		"namesever 192.0.2.1":           `line 1: unknown keyword "namesever"`,
		"nameserver=192.0.2.1":          `line 1: unknown keyword "nameserver=192.0.2.1"`,
		strings.Repeat("#", 1<<20+1):    "larger than 1 MiB",
	} {
		_, err := system(t, content)
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "resolv.conf")
	}
	path := uvdns.SetResolvConf(t, "")
	require.NoError(t, os.Remove(path))
	require.NoError(t, os.Mkdir(path, 0o700))
	assert.ErrorIs(t, testkit.ErrorOf(uvdns.SystemResolver()), libuv.EISDIR)
}

package uvws

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/go-libuv/libuv/uv"
)

// The limits of a zero [Config].
const (
	DefaultMaxMessageBytes  = 16 << 20
	DefaultMaxQueuedBytes   = 16 << 20
	DefaultPingInterval     = 30 * time.Second
	DefaultCloseTimeout     = 5 * time.Second
	DefaultHandshakeTimeout = 30 * time.Second
)

// A Config has the options of [Accept] and [Dial]. The zero value is safe on the open
// Internet. A limit that is zero has its default; for none, give a large one.
type Config struct {
	// Subprotocols are those that this side speaks, the best first. A server picks the first
	// that the client offers, or none: see [Conn.Subprotocol].
	Subprotocols []string
	// Header is added to the request of Dial, or to the response of Accept.
	Header http.Header

	// MaxMessageBytes limits the peer's messages. One that would pass it closes the
	// connection with 1009, before it is read.
	MaxMessageBytes int
	// MaxQueuedBytes is how far the peer may fall behind. A send that finds more than this
	// queued closes the connection with [ErrQueueFull].
	MaxQueuedBytes int
	// PingInterval is the time between pings, and how long the peer has to show that it is
	// there. After that the connection is closed with [ErrNoPong].
	PingInterval time.Duration
	// CloseTimeout is how long the peer has to finish the closing handshake, once it has
	// stopped taking what was sent before.
	CloseTimeout time.Duration

	// Origins, for Accept, are the sites whose pages may connect beside the server's own,
	// such as "https://app.example.com". "*" is any site, which is unsafe if a cookie or
	// the client's address gives it any right.
	Origins []string

	// HandshakeTimeout, for Dial, limits the time to connect, and then the time until the
	// server has answered.
	HandshakeTimeout time.Duration
	// TLS, for Dial, configures wss. If it is nil, the server is verified against the
	// system's roots.
	TLS *tls.Config
	// Proxy, for Dial, takes the place of [http.ProxyFromEnvironment]. It is given a request
	// whose scheme is http or https, and returns nil for no proxy.
	Proxy func(*http.Request) (*url.URL, error)
	// Lookup, for Dial, takes the place of getaddrinfo, as in [uvnet.Dialer].
	Lookup func(host string) *uv.Promise[[]netip.Addr]
}

// limits is the part of a [Config] that a connection keeps.
type limits struct {
	message, queued            int
	pingInterval, closeTimeout time.Duration
}

// defaultLimits is shared by all the connections that have them, and never changes.
var defaultLimits = limits{DefaultMaxMessageBytes, DefaultMaxQueuedBytes, DefaultPingInterval, DefaultCloseTimeout}

func (c *Config) limits() *limits {
	own := limits{
		message: cmp.Or(c.MaxMessageBytes, DefaultMaxMessageBytes), queued: cmp.Or(c.MaxQueuedBytes, DefaultMaxQueuedBytes),
		pingInterval: cmp.Or(c.PingInterval, DefaultPingInterval), closeTimeout: cmp.Or(c.CloseTimeout, DefaultCloseTimeout),
	}
	if own == defaultLimits {
		return &defaultLimits
	}
	return new(own)
}

var errNegative = errors.New("a limit or a timeout of the Config is negative; for none, give a large one")

func (c *Config) check() error {
	if min(c.MaxMessageBytes, c.MaxQueuedBytes) < 0 || min(c.PingInterval, c.CloseTimeout, c.HandshakeTimeout) < 0 {
		return errNegative
	}
	for i, name := range c.Subprotocols {
		if !httpguts.ValidHeaderFieldName(name) { // which is any token
			return fmt.Errorf("the subprotocol %q is not one word of ASCII, without spaces or separators", name)
		}
		if slices.Contains(c.Subprotocols[:i], name) {
			return fmt.Errorf("the subprotocol %q is given twice", name)
		}
	}
	for _, text := range c.Origins {
		if _, ok := parseOrigin(text); !ok && text != anyOrigin {
			return fmt.Errorf(`the origin %q is neither "*" nor a scheme and a host, as in "https://example.com"`, text)
		}
	}
	return checkHeader(c.Header)
}

func checkHeader(header http.Header) error {
	for name, values := range header {
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			return fmt.Errorf("the header name %q is not valid", name)
		case belongsToHandshake(name):
			return fmt.Errorf("the header %s is the handshake's own; subprotocols go in Config.Subprotocols", name)
		case slices.ContainsFunc(values, func(value string) bool { return !httpguts.ValidHeaderFieldValue(value) }):
			return fmt.Errorf("the value of the header %s has a line break or another control character", name)
		}
	}
	return nil
}

// belongsToHandshake reports whether a header from a user would contradict the handshake.
func belongsToHandshake(name string) bool {
	name = http.CanonicalHeaderKey(name)
	switch name {
	case "Connection", "Upgrade", "Content-Length", "Transfer-Encoding":
		return true
	}
	return strings.HasPrefix(name, "Sec-Websocket-")
}

package uvhttp

import (
	"cmp"
	"crypto/tls"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/go-libuv/libuv/internal/tlsconfig"
)

// The default limits of a [Server].
const (
	DefaultMaxHeaderBytes = 64 << 10
	DefaultHeaderTimeout  = 30 * time.Second
	DefaultIdleTimeout    = 75 * time.Second
	DefaultStallTimeout   = 60 * time.Second
)

// An Option configures a [Server].
type Option func(*config)

type config struct {
	network             string
	tls                 *tls.Config
	maxHeaderBytes      int
	header, idle, stall time.Duration
	logger              *slog.Logger
}

// WithTLS serves HTTPS. settings needs a certificate.
func WithTLS(settings *tls.Config) Option {
	return func(c *config) { c.tls = cmp.Or(settings, new(tls.Config)) }
}

// WithNetwork has [Listen] use "tcp4", "tcp6" or "unix" in place of "tcp".
func WithNetwork(network string) Option { return func(c *config) { c.network = network } }

// WithMaxHeaderBytes limits a request's line and headers together. Past it, the answer
// is 431.
func WithMaxHeaderBytes(bytes int) Option { return func(c *config) { c.maxHeaderBytes = bytes } }

// WithHeaderTimeout limits the time from a request's first byte to the end of its
// headers, after which the answer is 408. A new connection has as long to start a
// request, with its TLS handshake, which never gets more than
// [uvnet.DefaultHandshakeTimeout].
func WithHeaderTimeout(d time.Duration) Option { return func(c *config) { c.header = d } }

// WithIdleTimeout closes a connection that has gone that long between requests.
func WithIdleTimeout(d time.Duration) Option { return func(c *config) { c.idle = d } }

// WithStallTimeout fails a read of a request's body, or a write of a reply, that has
// made no progress for that long, and closes the connection. A deadline set through
// [net/http.ResponseController] takes its place for one request.
func WithStallTimeout(d time.Duration) Option { return func(c *config) { c.stall = d } }

// WithLogger takes the reports of handlers' panics and mistakes, in place of
// [slog.Default].
func WithLogger(logger *slog.Logger) Option { return func(c *config) { c.logger = logger } }

var errLimit = errors.New("limits and timeouts must be above zero; for none, give a large one")

func configure(opts []Option) (config, error) {
	c := config{
		network: "tcp", maxHeaderBytes: DefaultMaxHeaderBytes,
		header: DefaultHeaderTimeout, idle: DefaultIdleTimeout, stall: DefaultStallTimeout,
	}
	for _, opt := range opts {
		if opt != nil {
			opt(&c)
		}
	}
	if c.maxHeaderBytes <= 0 || min(c.header, c.idle, c.stall) <= 0 {
		return c, errLimit
	}
	if c.tls == nil {
		return c, nil
	}
	c.tls = c.tls.Clone()
	c.tls.NextProtos = slices.DeleteFunc(slices.Clone(c.tls.NextProtos), func(name string) bool { return name == "h2" })
	if !slices.Contains(c.tls.NextProtos, alpnName) {
		c.tls.NextProtos = append(c.tls.NextProtos, alpnName)
	}
	return c, tlsconfig.CheckServer(c.tls)
}

const alpnName = "http/1.1"

func (c *config) log() *slog.Logger { return cmp.Or(c.logger, slog.Default()) }

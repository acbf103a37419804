package uvhttp

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/net/idna"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// A Transport is an [http.RoundTripper] on a loop's sockets. It keeps connections for
// reuse, and opens as many at once as there are requests. An idle connection, or a body
// that nobody is reading, does not keep the loop alive.
//
// Its methods and its responses' bodies suspend a task, block another goroutine, and
// return [uvio.ErrWouldWait] in a plain callback.
//
// Make one with [NewTransport], and change its fields before the first request.
type Transport struct {
	// Dialer makes the connections, with a timeout of 30 seconds at first. Its TLS field
	// is used for https alone; if that is nil, servers are verified against the system's
	// roots.
	Dialer uvnet.Dialer
	// StallTimeout fails a request whose server has neither read nor sent anything for
	// that long while the caller waited. It is 5 minutes at first, and zero is none.
	StallTimeout time.Duration
	// IdleTimeout closes a connection that has been unused for that long, or for less
	// if the server's Keep-Alive header says so. It is 30 seconds at first.
	IdleTimeout time.Duration
	// MaxIdlePerHost is how many unused connections to one server are kept: 256 at first.
	MaxIdlePerHost int
	// MaxHeaderBytes limits a response's line and headers: 256 KiB at first.
	MaxHeaderBytes int
	// DisableCompression keeps it from asking for gzip, and undoing that.
	DisableCompression bool

	loop *uv.Loop
	idle map[origin][]*clientConn // the most recently used last
}

type origin struct {
	secure  bool
	address string
}

// NewTransport returns a transport on l. Any goroutine may call it.
func NewTransport(l *uv.Loop) *Transport {
	return &Transport{
		Dialer: uvnet.Dialer{Timeout: 30 * time.Second}, StallTimeout: 5 * time.Minute, IdleTimeout: 30 * time.Second,
		MaxIdlePerHost: 256, MaxHeaderBytes: 256 << 10,
		loop: l, idle: map[origin][]*clientConn{},
	}
}

const roundTripOp = "uvhttp.RoundTrip"

// RoundTrip implements [http.RoundTripper].
//
// If a reused connection fails before any of the response has come, a request that is
// idempotent and can be replayed is sent again, as by [http.Transport]. A body that is
// not plainly in memory is read on a goroutine, so it may block.
func (tr *Transport) RoundTrip(r *http.Request) (*http.Response, error) {
	to, err := originOf(r)
	if tr.loop == nil {
		err = module.Check(nil, roundTripOp)
	}
	var response *http.Response
	unsent := r.Body // once it is sent, its writer closes it
	if err == nil {
		response, err = module.Blocking(tr.loop, func(t *uv.Task) (*http.Response, error) {
			return tr.roundTrip(t, to, r, &unsent)
		})
	}
	if unsent != nil {
		_ = unsent.Close()
	}
	return response, err
}

func (tr *Transport) roundTrip(t *uv.Task, to origin, r *http.Request, unsent *io.ReadCloser) (*http.Response, error) {
	if t == nil {
		return nil, core.Refuse(roundTripOp, uvio.ErrWouldWait)
	}
	for {
		c, err := tr.connect(t, to, r)
		if err != nil {
			return nil, err
		}
		body := *unsent
		*unsent = nil
		response, err := c.roundTrip(r, body)
		if err == nil || !c.reused || len(c.head.bytes) > 0 || !canRepeat(r, err) {
			return response, err
		}
		if hasBody(r) {
			if body, err = r.GetBody(); err != nil {
				return nil, err
			}
		}
		*unsent = body
	}
}

func hasBody(r *http.Request) bool { return r.Body != nil && r.Body != http.NoBody }

func canRepeat(r *http.Request, err error) bool {
	if r.Context().Err() != nil || errors.Is(err, errStalled) || hasBody(r) && r.GetBody == nil {
		return false
	}
	switch r.Method {
	case "", http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace:
		return true
	}
	return r.Header["Idempotency-Key"] != nil || r.Header["X-Idempotency-Key"] != nil
}

var errNoHost = errors.New("the request's URL has no host")

// originOf also refuses whatever could not be sent as it was given.
func originOf(r *http.Request) (to origin, err error) {
	switch {
	case r.URL == nil:
		return to, errNoHost
	case r.URL.Scheme != "http" && r.URL.Scheme != "https":
		return to, fmt.Errorf("unsupported protocol scheme %q", r.URL.Scheme)
	case r.URL.Hostname() == "":
		return to, errNoHost
	case r.Method != "" && !httpguts.ValidHeaderFieldName(r.Method):
		return to, fmt.Errorf("invalid method %q", r.Method)
	}
	host, port := r.URL.Hostname(), "80"
	if to.secure = r.URL.Scheme == "https"; to.secure {
		port = "443"
	}
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	to.address = net.JoinHostPort(host, cmp.Or(r.URL.Port(), port))
	return to, cmp.Or(checkHeader(r.Header), checkHeader(r.Trailer))
}

func (tr *Transport) connect(t *uv.Task, to origin, r *http.Request) (*clientConn, error) {
	if r.Context().Err() != nil {
		return nil, context.Cause(r.Context())
	}
	if idle := tr.idle[to]; len(idle) > 0 {
		c := idle[len(idle)-1]
		tr.forget(c)
		c.reused = true
		return c, nil
	}
	dialer := tr.Dialer
	if dialer.TLS = nil; to.secure {
		dialer.TLS = cmp.Or(tr.Dialer.TLS, new(tls.Config)).Clone()
		dialer.TLS.NextProtos = []string{alpnName}
	}
	socket, err := dialer.Dial(r.Context(), tr.loop, "tcp", to.address).Await(t)
	if err != nil {
		return nil, err
	}
	return newClientConn(tr, to, socket), nil
}

// keep reports whether it has room for an idle connection.
func (tr *Transport) keep(c *clientConn) bool {
	if c.idle = len(tr.idle[c.origin]) < tr.MaxIdlePerHost; c.idle {
		tr.idle[c.origin] = append(tr.idle[c.origin], c)
	}
	return c.idle
}

func (tr *Transport) forget(c *clientConn) {
	if !c.idle {
		return
	}
	c.idle = false
	idle := tr.idle[c.origin]
	i := slices.Index(idle, c)
	if tr.idle[c.origin] = slices.Delete(idle, i, i+1); len(idle) == 1 {
		delete(tr.idle, c.origin)
	}
}

// CloseIdleConnections closes those that no request is using. Any goroutine may call it.
func (tr *Transport) CloseIdleConnections() {
	module.Anywhere(tr.loop, func() {
		for _, idle := range tr.idle {
			for _, c := range slices.Clone(idle) {
				c.close(nil)
			}
		}
	})
}

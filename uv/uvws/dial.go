package uvws

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"os"
	"strings"

	"github.com/gobwas/ws"

	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvnet"
)

const dialOp = "uvws.Dial"

var errNoAnswer = fmt.Errorf("%s: the server did not answer within Config.HandshakeTimeout: %w", dialOp, os.ErrDeadlineExceeded)

// Dial opens a WebSocket to a URL whose scheme is ws or wss, or else http or https. It goes
// through the proxy that the environment names, sends the URL's user and password as basic
// authentication, and follows no redirect.
//
// If the server refuses, the promise is rejected with a [*HandshakeError]. If ctx ends
// first, it is rejected with ctx's cause; after that, ctx does not matter.
func Dial(ctx context.Context, l *uv.Loop, url string, config Config) *uv.Promise[*Conn] {
	module.Own(l, dialOp)
	return uv.Async(l, func(*uv.Task) (*Conn, error) {
		if ctx == nil {
			return nil, uverr.Refuse(dialOp, uverr.ErrNilContext)
		}
		if err := config.check(); err != nil {
			return nil, uverr.Refuse(dialOp, err)
		}
		request, err := newRequest(ctx, url, &config)
		if err != nil {
			return nil, uverr.Refuse(dialOp, err)
		}
		return connect(l, request, &config)
	})
}

var httpSchemes = map[string]string{"ws": "http", "wss": "https", "http": "http", "https": "https"}

func newRequest(ctx context.Context, url string, config *Config) (*http.Request, error) {
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	scheme, ok := httpSchemes[r.URL.Scheme]
	if !ok {
		return nil, fmt.Errorf("the URL %q does not begin with ws:// or wss://", r.URL.Redacted())
	}
	r.URL.Scheme = scheme
	for name, values := range config.Header {
		for _, value := range values {
			r.Header.Add(name, value)
		}
	}
	r.Host = cmp.Or(r.Header.Get("Host"), r.Host)
	if user := r.URL.User; user != nil && r.Header.Get("Authorization") == "" {
		password, _ := user.Password()
		r.SetBasicAuth(user.Username(), password)
	}
	var key [keyBytes]byte
	_, _ = rand.Read(key[:]) // it never fails
	setUpgrade(r.Header)
	r.Header.Set(keyHeader, base64.StdEncoding.EncodeToString(key[:]))
	r.Header.Set(versionHeader, version)
	if len(config.Subprotocols) > 0 {
		r.Header.Set(subprotocolHeader, strings.Join(config.Subprotocols, ", "))
	}
	return r, nil
}

// connect runs in a task.
func connect(l *uv.Loop, r *http.Request, config *Config) (*Conn, error) {
	timeout := cmp.Or(config.HandshakeTimeout, DefaultHandshakeTimeout)
	transport := uvhttp.NewTransport(l)
	transport.Dialer = uvnet.Dialer{Timeout: timeout, TLS: config.TLS, Lookup: config.Lookup}
	transport.StallTimeout, transport.DisableCompression = 0, true
	if config.Proxy != nil {
		transport.Proxy = config.Proxy
	}
	defer transport.CloseIdleConnections() // a refusal may leave one

	// Unlike the transport's StallTimeout, this also ends an answer that trickles.
	ctx, cancel := context.WithCancelCause(r.Context())
	defer cancel(nil)
	var timer *look.Timer
	defer func() { timer.Stop() }()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) {
		timer = look.After(l, timeout, func() { cancel(errNoAnswer) })
	}})

	response, err := transport.RoundTrip(r.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	if refusal := checkResponse(response, r.Header.Get(keyHeader), config.Subprotocols); refusal != nil {
		_ = response.Body.Close()
		return nil, refusal
	}
	socket, early := response.Body.(*uvhttp.Upgraded).Socket()
	subprotocol := strings.Clone(response.Header.Get(subprotocolHeader))
	return newConn(socket, early, ws.StateClientSide, subprotocol, config.limits()), nil
}

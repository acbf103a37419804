package uvhttp

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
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
// Make one with [NewTransport], and change its fields before the first request. A literal
// has no loop, and refuses every request.
type Transport struct {
	// Dialer makes the connections, with a timeout of 30 seconds at first. A proxy then has
	// as long to make a tunnel. Its TLS field is used for https alone, to a server or a
	// proxy; if that is nil, they are verified against the system's roots.
	Dialer uvnet.Dialer
	// Proxy returns the proxy for a request, or nil for none, as in [http.Transport]. Its
	// scheme is http, https, socks5 or socks5h, and it may have a user and a password. The
	// field is [http.ProxyFromEnvironment] at first, and nil is no proxy.
	Proxy func(*http.Request) (*url.URL, error)
	// ProxyConnectHeader is sent to a proxy with each CONNECT.
	ProxyConnectHeader http.Header
	// StallTimeout fails a request whose server has neither read nor sent anything for
	// that long while the caller waited. It is 5 minutes at first, and zero is none.
	StallTimeout time.Duration
	// ExpectContinueTimeout is how long a request with "Expect: 100-continue" holds its
	// body back for an answer: 1 second at first. Zero sends it at once.
	ExpectContinueTimeout time.Duration
	// IdleTimeout closes a connection that has been unused for that long, or for less
	// if the server's Keep-Alive header says so. It is 30 seconds at first.
	IdleTimeout time.Duration
	// MaxIdlePerHost is how many unused connections to one server are kept: 256 at first.
	MaxIdlePerHost int
	// MaxIdle is how many are kept in all: 512 at first, or MaxIdlePerHost if that is more.
	// The one that has been unused for longest makes room.
	MaxIdle int
	// MaxHeaderBytes limits a response's line and headers: 256 KiB at first.
	MaxHeaderBytes int
	// DisableCompression keeps it from asking for gzip, and undoing that.
	DisableCompression bool

	loop *uv.Loop
	idle *pool
}

// NewTransport returns a transport on l. Any goroutine may call it.
func NewTransport(l *uv.Loop) *Transport {
	return &Transport{
		Dialer: uvnet.Dialer{Timeout: 30 * time.Second}, Proxy: http.ProxyFromEnvironment,
		StallTimeout: 5 * time.Minute, ExpectContinueTimeout: time.Second, IdleTimeout: 30 * time.Second,
		MaxIdlePerHost: 256, MaxIdle: 512, MaxHeaderBytes: 256 << 10,
		loop: l,
	}
}

const roundTripOp = "uvhttp.RoundTrip"

var errLoopless = errors.New("the transport has no loop: it is a literal or a zero value, " +
	"or was given a nil loop; make a Transport with NewTransport, and then set its fields")

// RoundTrip implements [http.RoundTripper].
//
// If a reused connection fails before any of the response has come, the request is sent
// again where [http.Transport] would do so. A body that is not plainly in memory is read
// and closed on a goroutine, so it may block. Proxy, GetBody and the hooks of
// [net/http/httptrace] run on the loop if the caller does, and off it otherwise.
func (tr *Transport) RoundTrip(r *http.Request) (*http.Response, error) {
	to, err := tr.routeOf(r)
	if err != nil {
		closeUnsent(tr.loop, r.Body)
		return nil, err
	}
	for body := r.Body; ; {
		x := newCall(tr, to, r, body)
		response, err := module.Blocking(tr.loop, x.roundTrip)
		if !x.upload.begun {
			closeUnsent(tr.loop, body)
		}
		if err == nil || !x.repeatable {
			return response, err
		}
		if hasBody(r.Body) {
			body, err = r.GetBody()
			if err != nil {
				return nil, err
			}
		}
	}
}

var errNoHost = errors.New("the request's URL has no host")

// checkRequest refuses whatever could not be sent as it was given.
func checkRequest(r *http.Request) error {
	switch {
	case r.URL == nil:
		return errNoHost
	case r.URL.Scheme != "http" && r.URL.Scheme != "https":
		return fmt.Errorf("unsupported protocol scheme %q", r.URL.Scheme)
	case r.URL.Hostname() == "":
		return errNoHost
	case r.Method != "" && !httpguts.ValidHeaderFieldName(r.Method):
		return fmt.Errorf("invalid method %q", r.Method)
	}
	return cmp.Or(checkHeader(r.Header), checkHeader(r.Trailer))
}

// checkCaller refuses a transport that has no loop, and a caller that cannot wait.
func checkCaller(l *uv.Loop) error {
	switch {
	case l == nil || l.Raw() == nil:
		return uverr.Refuse(roundTripOp, errLoopless)
	case l.IsCurrent() && l.CurrentTask() == nil:
		return uverr.Refuse(roundTripOp, uvio.ErrWouldWait)
	}
	return nil
}

func hasBody(body io.ReadCloser) bool { return body != nil && body != http.NoBody }

// closeUnsent closes a request's body without blocking the loop. One in memory has nothing to close.
func closeUnsent(l *uv.Loop, body io.ReadCloser) {
	if _, inMemory := sizeInMemory(body); !inMemory {
		callOffLoop(l, func() { _ = body.Close() })
	}
}

// callOffLoop calls fn, which may block, and waits for it unless the caller is a plain callback.
func callOffLoop(l *uv.Loop, fn func()) {
	if !l.IsCurrent() {
		fn()
		return
	}
	called, r := uv.WithResolvers[struct{}](l)
	release := l.Hold()
	go func() { // uv.Go would skip it if the loop is stopping
		defer release()
		defer r.Resolve(struct{}{})
		fn()
	}()
	if t := l.CurrentTask(); t != nil {
		_, _ = called.Await(t) // it fails only as the loop ends
	}
}

// CloseIdleConnections closes those that no request is using. Any goroutine may call it.
func (tr *Transport) CloseIdleConnections() {
	if tr.loop != nil {
		module.Anywhere(tr.loop, func() { tr.pool().closeAll() })
	}
}

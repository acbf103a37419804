package uvhttp_test

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

// A fakeProxy answers a forwarded request itself, and leads every tunnel to one server.
type fakeProxy struct {
	*fakeServer
	log traceLog
}

func startProxy(t *testing.T, config *tls.Config, server *fakeServer) *fakeProxy {
	p := new(fakeProxy)
	p.fakeServer = startFake(t, config, func(c fakeConn) {
		for r := c.head(); r != nil; r = c.head() {
			credentials, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(r.Header.Get("Proxy-Authorization"), "Basic "))
			p.log.add(r.Method, r.RequestURI, string(credentials)+r.Header.Get("Extra"))
			if r.Method == http.MethodConnect {
				say(c, "HTTP/1.1 200 Connected\r\nContent-Length: 99\r\n\r\n") // a length that must be ignored
				joinTo(t, c, server)
				return
			}
			say(c, "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nforwarded")
		}
	})
	return p
}

func joinTo(t *testing.T, c fakeConn, server *fakeServer) {
	onward := testkit.Must(new(net.Dialer).DialContext(t.Context(), "tcp", server.addr))
	defer onward.Close()
	go func() { _, _ = io.Copy(c, onward) }()
	_, _ = io.Copy(struct{ io.Writer }{onward}, c.in) // not by splice(2), whose pipes would stay open
}

// startOrigin says what it has been sent of the proxy's headers.
func startOrigin(t *testing.T, config *tls.Config) *fakeServer {
	return startFake(t, config, func(c fakeConn) {
		for r := c.head(); r != nil; r = c.head() {
			body := r.RequestURI + r.Header.Get("Proxy-Authorization") + r.Header.Get("Extra")
			say(c, fmt.Sprint("HTTP/1.1 200 OK\r\nContent-Length: ", len(body), "\r\n\r\n", body))
		}
	})
}

func clientThrough(l *uv.Loop, proxy string) *http.Client {
	transport := uvhttp.NewTransport(l)
	transport.Proxy = http.ProxyURL(testkit.Must(url.Parse(proxy)))
	return &http.Client{Transport: transport}
}

func TestRequestsGoThroughAProxy(t *testing.T) {
	id := testkit.NewIdentity(t)
	for _, config := range []*tls.Config{nil, id.Server} {
		p := startProxy(t, config, startOrigin(t, id.Server))
		testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
			client := clientThrough(l, strings.Replace(p.url, "//", "//me:p%40ss@", 1))
			transportOf(client).Dialer.TLS, transportOf(client).ProxyConnectHeader = id.Client, http.Header{"Extra": {"+extra"}}
			assert.Equal(t, "forwarded", bodyOf(testkit.Must(client.Get("http://a.invalid/x?y"))))
			assert.Equal(t, "forwarded", bodyOf(testkit.Must(client.Get("http://b.invalid:81"))))
			for range 2 {
				response := testkit.Must(client.Get("https://localhost/secret"))
				assert.Equal(t, "localhost", response.TLS.ServerName)
				assert.Equal(t, "/secret", bodyOf(response))
			}
			assert.ErrorAs(t, testkit.ErrorOf(client.Get("https://other.invalid:444")), new(*tls.CertificateVerificationError))
			assert.Equal(t, http.Header{"Extra": {"+extra"}}, transportOf(client).ProxyConnectHeader)
		})
		assert.Equal(t, []string{
			"GET http://a.invalid/x?y me:p@ss", "GET http://b.invalid:81/ me:p@ss",
			"CONNECT localhost:443 me:p@ss+extra", "CONNECT other.invalid:444 me:p@ss+extra",
		}, p.log.all())
		assert.EqualValues(t, 3, p.accepted.Load())
	}
}

func TestAnUpgradeGoesThroughATunnelAndCredentialsShareNoConnection(t *testing.T) {
	p := startProxy(t, nil, startOrigin(t, nil))
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		transport := uvhttp.NewTransport(l)
		transport.Proxy = func(r *http.Request) (*url.URL, error) {
			return &url.URL{Host: p.addr, User: url.User(r.URL.Path[1:])}, nil
		}
		for _, user := range []string{"a", "b", "a"} {
			r := newRequest(t, "GET", "http://server.invalid/"+user, nil)
			r.Header.Set("Upgrade", "websocket")
			assert.Equal(t, "/"+user, bodyOf(testkit.Must(transport.RoundTrip(r))))
		}
	})
	assert.Equal(t, []string{"CONNECT server.invalid:80 a:", "CONNECT server.invalid:80 b:"}, p.log.all())
}

func TestSOCKS5(t *testing.T) {
	id := testkit.NewIdentity(t)
	for scheme, config := range map[string]*tls.Config{"http": nil, "https": id.Server} {
		origin := startOrigin(t, config)
		p := startFake(t, nil, func(c fakeConn) {
			for _, step := range [][2]string{
				{"\x05\x02\x00\x02", "\x05\x02"}, {"\x01\x02me\x04pass", "\x01\x00"},
				{"\x05\x01\x00\x03\x09localhost\x00\x07", "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00"},
			} {
				assert.Equal(t, step[0], string(testkit.Must(io.ReadAll(io.LimitReader(c.in, int64(len(step[0])))))))
				say(c, step[1])
			}
			joinTo(t, c, origin)
		})
		testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
			client := clientThrough(l, "socks5h://me:pass@"+p.addr)
			transportOf(client).Dialer.TLS = id.Client
			assert.Equal(t, "/path", bodyOf(testkit.Must(client.Get(scheme+"://localhost:7/path"))))
		})
	}
}

func TestAProxysFailureIsNamedWithoutItsPassword(t *testing.T) {
	answering := func(reply string) string {
		return "http://me:secret@" + startFake(t, nil, func(c fakeConn) {
			c.head()
			say(c, reply)
		}).addr
	}
	wants := map[string]string{
		answering("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n"): `to server.invalid:443: it answered "407 Proxy Authentication Required"`,
		answering("HTTP/1.1 200 OK\r\n\r\nforged"):                      "data after its answer",
		answering("HTTP/1.1 200 OK\r\nA: " + text(300<<10)):             "headers are too large",
		answering(""):                  "unexpected EOF",
		"socks4://me:secret@localhost": "use http, https, socks5 or socks5h",
		"localhost:3128":               "write it as http://host:port",
	}
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		for proxy, want := range wants {
			_, err := clientThrough(l, proxy).Get("https://server.invalid")
			assert.ErrorContains(t, err, want)
			assert.NotContains(t, err.Error(), "secret")
			assert.Zero(t, openSockets(l))
		}
		closed := testkit.Must(uvhttp.Listen(l, anyPort, hello))
		closed.Close()
		client := clientThrough(l, "http://"+closed.Addr().String())
		_, err := client.Get("http://server.invalid")
		assert.ErrorIs(t, err, libuv.ECONNREFUSED)
		assert.ErrorContains(t, err, "proxyconnect")

		body := watchBody(strings.NewReader("x"))
		transportOf(client).Proxy = func(*http.Request) (*url.URL, error) { return nil, errBadBody }
		assert.ErrorIs(t, testkit.ErrorOf(client.Post("http://server.invalid", "", body)), errBadBody)
		assert.EqualValues(t, 1, body.closes.Load())
	})
}

func TestASilentProxyIsGivenUp(t *testing.T) {
	asked := make(chan struct{}, 2)
	p := startFake(t, nil, func(c fakeConn) {
		c.head()
		asked <- struct{}{}
		c.untilClosed()
	})
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		client := clientThrough(l, p.url)
		ctx, cancel := l.WithCancel(t.Context())
		sent := uv.Async(l, func(*uv.Task) (*http.Response, error) {
			return client.Do(newRequest(t, "GET", "https://server.invalid", nil).WithContext(ctx))
		})
		receiveIn(t, tk, asked)
		cancel()
		assert.ErrorIs(t, testkit.ErrorOf(sent.Await(tk)), context.Canceled)

		transportOf(client).Dialer.Timeout = 20 * time.Millisecond
		assert.ErrorIs(t, testkit.ErrorOf(client.Get("https://server.invalid")), os.ErrDeadlineExceeded)
		assert.Zero(t, openSockets(l))
	})
}

func TestTheEnvironmentChoosesTheProxy(t *testing.T) {
	if !testkit.Isolated(t) { // package http reads it once
		return
	}
	id := testkit.NewIdentity(t)
	direct, plain, secure := startOrigin(t, nil), startProxy(t, nil, nil), startProxy(t, nil, startOrigin(t, id.Server))
	for name, value := range map[string]string{"HTTP_PROXY": plain.addr, "HTTPS_PROXY": secure.url, "NO_PROXY": ".near.invalid", "REQUEST_METHOD": ""} {
		t.Setenv(name, value)
		t.Setenv(strings.ToLower(name), value)
	}
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		dialer := &transportOf(uvhttp.Client(l)).Dialer
		dialer.TLS = id.Client.Clone()
		dialer.TLS.ServerName = "localhost"
		dialer.Lookup = func(string) *uv.Promise[[]netip.Addr] {
			return uv.Resolved(l, []netip.Addr{netip.MustParseAddr("127.0.0.1")})
		}
		for url, want := range map[string]string{
			"http://far.invalid": "forwarded", "https://far.invalid/tunnelled": "/tunnelled", direct.url + "/loopback": "/loopback",
			strings.Replace(direct.url, "127.0.0.1", "a.near.invalid", 1) + "/exempt": "/exempt",
		} {
			assert.Equal(t, want, bodyOf(testkit.Must(uvhttp.Fetch(l, url).Await(tk))))
		}
	})
	assert.Equal(t, []string{"GET http://far.invalid/"}, plain.log.all())
	assert.Equal(t, []string{"CONNECT far.invalid:443"}, secure.log.all())
}

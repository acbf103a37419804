package uvws_test

import (
	"errors"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvws"
)

// The proxy is the test's own, and plays the server too, so the server's name is never looked up.
func TestDialAsksTheProxyOfTheEnvironmentOrTheConfigForATunnel(t *testing.T) {
	if !testkit.Isolated(t) { // net/http reads the environment once
		return
	}
	l := startLoop(t)
	proxyURL := func(server string) string { return strings.Replace(server, "ws://", "http://me:secret@", 1) }
	first, acceptFirst := rawServer(t)
	second, acceptSecond := rawServer(t)
	t.Setenv("HTTP_PROXY", proxyURL(first))
	t.Setenv("NO_PROXY", "other.test")
	for _, c := range []struct {
		config uvws.Config
		accept func() *peer
	}{
		{uvws.Config{}, acceptFirst},
		{uvws.Config{Proxy: http.ProxyURL(testkit.Must(url.Parse(proxyURL(second))))}, acceptSecond},
	} {
		c.config.Lookup = noLookups(l)
		outcome := dialing(background, l, "ws://chat.test/room", c.config)
		p := c.accept()
		connect := testkit.Must(http.ReadRequest(p.reader))
		assert.Equal(t, "CONNECT chat.test:80 Basic bWU6c2VjcmV0", connect.Method+" "+connect.RequestURI+" "+connect.Header.Get("Proxy-Authorization"))
		testkit.Must(io.WriteString(p, "HTTP/1.1 200 OK\r\n\r\n"))
		r, head := p.switching()
		assert.Equal(t, "/room", r.RequestURI)
		assert.Empty(t, r.Header.Get("Proxy-Authorization"))
		testkit.Must(io.WriteString(p, head+"\r\n"))
		require.NoError(t, <-outcome)
		p.sync()
	}
	assert.ErrorIs(t, <-dialing(background, l, "ws://other.test", uvws.Config{Lookup: noLookups(l)}), errDirect)
}

var errDirect = errors.New("the dial went round the proxy")

func noLookups(l *uv.Loop) func(string) *uv.Promise[[]netip.Addr] {
	return func(string) *uv.Promise[[]netip.Addr] { return uv.Rejected[[]netip.Addr](l, errDirect) }
}

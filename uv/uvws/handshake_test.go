package uvws_test

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvws"
)

// accepting echoes, and reports the error of each Accept.
func accepting(config uvws.Config, errs chan<- error) uvhttp.Handler {
	return func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
		c, err := uvws.Accept(w, r, config)
		if err == nil {
			echoByEvents(tk, c)
		}
		errs <- err
	}
}

func answerTo(t *testing.T, h uvhttp.Handler, head string) *http.Response {
	p := dialRaw(t, listen(startLoop(t), h))
	testkit.Must(io.WriteString(p, head+"\r\n"))
	return p.response()
}

func TestAcceptAnswersTheSampleOfTheRFC(t *testing.T) {
	head := strings.NewReplacer("Upgrade\r", "keep-alive, UPGRADE\r", "websocket", "WebSocket").Replace(request)
	response := answerTo(t, accepting(uvws.Config{}, make(chan error, 1)), head+"Sec-WebSocket-Extensions: permessage-deflate\r\n")
	assert.Equal(t, http.StatusSwitchingProtocols, response.StatusCode)
	assert.Equal(t, http.Header{
		"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Sec-Websocket-Accept": {"s3pPLMBiTxaQ9kYGzzhZRbK+xOo="},
	}, response.Header)
}

func TestAcceptAnswersARequestThatItRefuses(t *testing.T) {
	for _, c := range []struct {
		old, new string
		status   int
	}{
		{"GET", "POST", 405},
		{"HTTP/1.1", "HTTP/1.0", 426},
		{"Connection: Upgrade", "Connection: keep-alive", 426},
		{"Upgrade: websocket", "Upgrade: h2c", 426},
		{"Version: 13", "Version: 8", 426},
		{"Sec-WebSocket-Key", "X", 400},
		{"ZQ==", "ZQ", 400},
		{"ZQ==", "ZWFh", 400},
		{"Host:", "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nHost:", 400},
		{"==\r\n", "==\r\nContent-Length: 2\r\n\r\n", 400},
		{"Host:", "Origin: https://other.test\r\nHost:", 403},
	} {
		t.Run(c.new, func(t *testing.T) {
			errs := make(chan error, 1)
			response := answerTo(t, accepting(uvws.Config{}, errs), strings.Replace(request, c.old, c.new, 1))
			assert.Equal(t, c.status, response.StatusCode)
			assert.Equal(t, c.status == 426, response.Header.Get("Sec-WebSocket-Version") == "13")
			refusal, ok := errors.AsType[*uvws.HandshakeError](<-errs)
			require.True(t, ok)
			assert.Equal(t, c.status, refusal.StatusCode)
		})
	}
}

func TestOnlyTheServersOwnOriginAndListedOnesAreAllowed(t *testing.T) {
	listed := []string{"HTTPS://App.Example.test:443/", "http://[::1]:8080", "https://bücher.test", "capacitor://localhost"}
	for _, c := range []struct {
		host, origin string
		secure       bool
		origins      []string
		allowed      bool
	}{
		{host: "a.test", origin: "http://a.test", allowed: true},
		{host: "A.test:8080", origin: "http://a.test:8080", allowed: true},
		{host: "a.test:443", origin: "https://a.test", allowed: true},
		{host: "a.test", origin: "https://a.test", secure: true, allowed: true},
		{host: "a.test", origin: "http://a.test", secure: true},
		{host: "a.test:8080", origin: "http://a.test:8081"},
		{host: "a.test", origin: "http://a.test:8080"},
		{host: "a.test", origin: "http://sub.a.test"},
		{host: "a.test", origin: "http://a.test.other.test"},
		{host: "a.test", origin: "http://a.test@other.test"},
		{host: "a.test", origin: "null"},
		{host: "a.test", origin: ""},
		{host: "a.test", origin: "null", origins: []string{"*"}, allowed: true},
		{host: "a.test", origin: "https://app.example.test", origins: listed, allowed: true},
		{host: "a.test", origin: "http://[::1]:8080", origins: listed, allowed: true},
		{host: "a.test", origin: "https://xn--bcher-kva.test", origins: listed, allowed: true},
		{host: "a.test", origin: "capacitor://localhost", origins: listed, allowed: true},
		{host: "a.test", origin: "http://a.test", origins: listed, allowed: true},
		{host: "a.test", origin: "http://app.example.test", origins: listed},
	} {
		r := &http.Request{Host: c.host, Header: http.Header{"Origin": {c.origin}}}
		if c.secure {
			r.TLS = new(tls.ConnectionState)
		}
		assert.Equal(t, c.allowed, uvws.AllowsOrigin(r, c.origins), "%+v", c)
	}
}

func TestHeadersOfTheWriterAndTheConfigAreSentAndStayText(t *testing.T) {
	response := answerTo(t, func(_ *uv.Task, w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "a=1\r\nInjected: yes")
		w.Header().Set("Content-Length", "5")
		w.Header().Set("Connection", "close")
		w.Header()["Bad\r\nInjected"] = []string{"yes"}
		testkit.Must(uvws.Accept(w, r, uvws.Config{Header: http.Header{"Set-Cookie": {"b=2"}}}))
	}, request)
	assert.Equal(t, []string{"a=1  Injected: yes", "b=2"}, response.Header["Set-Cookie"])
	assert.Equal(t, []string{"Upgrade"}, response.Header["Connection"])
	assert.Len(t, response.Header, 4)
}

func dial(l *uv.Loop, url string, config uvws.Config) (*uvws.Conn, error) {
	return uv.Call(background, l, func(tk *uv.Task) (*uvws.Conn, error) { return uvws.Dial(background, l, url, config).Await(tk) })
}

func TestABadConfigIsRefusedByName(t *testing.T) {
	for want, config := range map[string]uvws.Config{
		"negative":          {MaxMessageBytes: -1},
		"for none":          {PingInterval: -1},
		"not one word":      {Subprotocols: []string{"chat\r\nInjected: yes"}},
		`"a, b"`:            {Subprotocols: []string{"a, b"}},
		"twice":             {Subprotocols: []string{"a", "a"}},
		"scheme and a host": {Origins: []string{"example.test"}},
		"https://*.":        {Origins: []string{"https://*.example.test"}},
		"line break":        {Header: http.Header{"A": {"b\r\nInjected: yes"}}},
		"header name":       {Header: http.Header{"A: b": {"c"}}},
		"handshake's own":   {Header: http.Header{"sec-websocket-protocol": {"a"}}},
	} {
		errs := make(chan error, 1)
		assert.Equal(t, http.StatusInternalServerError, answerTo(t, accepting(config, errs), request).StatusCode)
		assert.ErrorContains(t, <-errs, want)
		url, _ := rawServer(t)
		assert.ErrorContains(t, testkit.ErrorOf(dial(startLoop(t), url, config)), want)
	}
}

type wrapped struct{ http.ResponseWriter }

func (w wrapped) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func TestAcceptWorksOnTheLoopAndSaysWhyNotElsewhere(t *testing.T) {
	errs := make(chan error, 1)
	plain := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		errs <- testkit.ErrorOf(uvws.Accept(wrapped{w}, r, uvws.Config{}))
	})
	for _, h := range []uvhttp.Handler{uvhttp.OnLoop(plain), uvhttp.OffLoop(uvhttp.OnLoop(plain))} {
		assert.Equal(t, http.StatusSwitchingProtocols, answerTo(t, h, request).StatusCode)
		assert.NoError(t, <-errs)
	}
	assert.Equal(t, http.StatusInternalServerError, answerTo(t, uvhttp.OffLoop(plain), request).StatusCode)
	assert.ErrorContains(t, <-errs, "OffLoop")

	foreign := httptest.NewServer(plain)
	defer foreign.Close()
	assert.ErrorContains(t, testkit.ErrorOf(dial(startLoop(t), foreign.URL, uvws.Config{})), "500")
	assert.ErrorContains(t, <-errs, "no loop")
}

func TestAcceptWorksUnderABridge(t *testing.T) {
	l, id := startLoop(t), testkit.NewIdentity(t)
	for _, secure := range []bool{false, true} {
		server := httptest.NewUnstartedServer(uvhttp.Bridge(l, accepting(uvws.Config{}, make(chan error, 1))))
		defer server.Close()
		if secure {
			server.TLS = id.Server
			server.StartTLS()
		} else {
			server.Start()
		}
		c := testkit.Must(dial(l, server.URL, uvws.Config{TLS: id.Client}))
		advance(l, uvws.DefaultPingInterval)
		on(l, func(tk *uv.Task) { echoAndClose(t, tk, c) })
	}
}

func echoAndClose(t *testing.T, tk *uv.Task, c *uvws.Conn) {
	for _, size := range []int{1, 20_000, 3 << 20} {
		testkit.Must(c.Send(uvws.Message{Data: testkit.Noise(size)}))
		assert.Equal(t, testkit.Noise(size), testkit.Must(c.Receive(background, tk)).Data)
	}
	assert.NoError(t, c.Close(4000, ""))
	assert.Equal(t, io.EOF, testkit.ErrorOf(c.Receive(background, tk)))
	assert.Equal(t, uvws.Status{Code: 4000}, c.Status())
}

func TestTheServerPicksItsBestSubprotocolOfThoseOffered(t *testing.T) {
	l := startLoop(t)
	server := listen(l, accepting(uvws.Config{Subprotocols: []string{"v2", "v1"}}, make(chan error, 9)))
	for offered, want := range map[string]string{"v1 v2": "v2", "v0 v1": "v1", "V1": "", "": ""} {
		c := testkit.Must(dial(l, "ws://"+server.Addr().String(), uvws.Config{Subprotocols: strings.Fields(offered)}))
		assert.Equal(t, want, c.Subprotocol(), offered)
	}
}

func TestBothSidesWorkOverTLS(t *testing.T) {
	l, id := startLoop(t), testkit.NewIdentity(t)
	url := "wss://" + listen(l, accepting(uvws.Config{}, make(chan error, 1)), uvhttp.WithTLS(id.Server)).Addr().String()
	assert.ErrorAs(t, testkit.ErrorOf(dial(l, url, uvws.Config{})), new(*tls.CertificateVerificationError))
	c := testkit.Must(dial(l, url, uvws.Config{TLS: id.Client}))
	on(l, func(tk *uv.Task) {
		assert.Equal(t, url, "wss://"+c.RemoteAddr().String())
		echoAndClose(t, tk, c)
	})
}

func dialing(ctx context.Context, l *uv.Loop, url string, config uvws.Config) <-chan error {
	outcome := make(chan error, 1)
	on(l, func(*uv.Task) {
		testkit.Task(l, func(tk *uv.Task) { outcome <- testkit.ErrorOf(uvws.Dial(ctx, l, url, config).Await(tk)) })
	})
	return outcome
}

func TestDialSendsWhatTheURLAndTheConfigSay(t *testing.T) {
	l := startLoop(t)
	url, accept := rawServer(t)
	url = strings.Replace(url, "ws://127.0.0.1", "WS://me:secret@localhost", 1) + "/a b?c=d#e"
	dialing(background, l, url, uvws.Config{
		Subprotocols: []string{"x", "y"}, Header: http.Header{"origin": {"https://a.test"}, "Host": {"b.test"}},
		Lookup: func(string) *uv.Promise[[]netip.Addr] {
			return uv.Resolved(l, []netip.Addr{netip.MustParseAddr("127.0.0.1")})
		},
	})
	r, _ := accept().switching()
	user, password, _ := r.BasicAuth()
	assert.Equal(t, []string{"/a%20b?c=d", "b.test", "me", "secret", "https://a.test", "x, y", "13"}, []string{
		r.RequestURI, r.Host, user, password, r.Header.Get("Origin"), r.Header.Get("Sec-WebSocket-Protocol"), r.Header.Get("Sec-WebSocket-Version"),
	})
	assert.ErrorContains(t, <-dialing(background, l, "localhost:1", uvws.Config{}), "ws://")
}

func TestDialRefusesAWrongAnswerAndClosesTheSocket(t *testing.T) {
	for want, change := range map[string][2]string{
		"status 302":       {"101 Switching Protocols", "302 Found\r\nLocation: /elsewhere\r\nContent-Length: 0"},
		"status 200":       {"101 Switching Protocols", "200 OK"},
		"another protocol": {"websocket", "h2c"},
		"does not match":   {"Accept: ", "Accept: x"},
		"an extension":     {"Connection", "Sec-WebSocket-Extensions: permessage-deflate\r\nConnection"},
		"not offered":      {"Connection", "Sec-WebSocket-Protocol: other\r\nConnection"},
	} {
		t.Run(want, func(t *testing.T) {
			l := startLoop(t)
			url, accept := rawServer(t)
			outcome := dialing(background, l, url, uvws.Config{Subprotocols: []string{"ours"}})
			p := accept()
			_, head := p.switching()
			testkit.Must(io.WriteString(p, strings.Replace(head, change[0], change[1], 1)+"Hint: yes\r\n\r\n"))
			refusal, ok := errors.AsType[*uvws.HandshakeError](<-outcome)
			require.True(t, ok)
			assert.ErrorContains(t, refusal, want)
			assert.Equal(t, "yes", refusal.Header.Get("Hint"))
			assert.Empty(t, testkit.Must(io.ReadAll(p)))
		})
	}
}

func TestDialEndsWithItsContextOrItsTimeoutAndOnlyUntilItSucceeds(t *testing.T) {
	l, cause := startLoop(t), errors.New("enough")
	url, accept := rawServer(t)
	ctx, cancel := context.WithCancelCause(background)
	succeeded := dialing(ctx, l, url, uvws.Config{})
	open := accept()
	_, head := open.switching()
	testkit.Must(io.WriteString(open, head+"\r\n"))
	require.NoError(t, <-succeeded)

	cancelled := dialing(ctx, l, url, uvws.Config{})
	accept().switching()
	cancel(cause)
	assert.ErrorIs(t, <-cancelled, cause)
	open.sync()

	late := dialing(background, l, url, uvws.Config{})
	accept().switching()
	advance(l, uvws.DefaultHandshakeTimeout)
	assert.ErrorIs(t, <-late, os.ErrDeadlineExceeded)
}

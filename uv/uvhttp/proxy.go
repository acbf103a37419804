package uvhttp

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"

	"golang.org/x/net/proxy"

	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

var (
	errProxyScheme = errors.New("its scheme is not supported; use http, https, socks5 or socks5h")
	errProxyHost   = errors.New("it has no host; write it as http://host:port")
	errProxyExtra  = errors.New("it sent data after its answer to CONNECT")
)

func checkProxy(u *url.URL) error {
	switch {
	case u.Hostname() == "":
		return errProxyHost
	case u.Scheme != "" && defaultPorts[u.Scheme] == "":
		return errProxyScheme
	}
	return nil
}

func isSOCKS(u *url.URL) bool { return u.Scheme == "socks5" || u.Scheme == "socks5h" }

// proxyError marks a failure as the proxy's, in the way that net/http does.
func proxyError(err error) error { return &net.OpError{Op: "proxyconnect", Net: "tcp", Err: err} }

// authorize adds the credentials of a proxy's URL, if it has any.
func authorize(header http.Header, u *url.URL) {
	if u.User != nil {
		password, _ := u.User.Password()
		header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
}

// tunnel has the proxy at the other end of socket connect it to the server. It closes
// socket if that fails.
func (tr *Transport) tunnel(ctx context.Context, t *uv.Task, socket *uvnet.Socket, to route) (*uvnet.Socket, error) {
	defer tr.loop.OnDone(ctx, socket.CloseWithError)()
	var limit *look.Timer
	if tr.Dialer.Timeout != 0 {
		limit = look.After(tr.loop, tr.Dialer.Timeout, func() { socket.CloseWithError(os.ErrDeadlineExceeded) })
		defer limit.Stop()
	}
	ask := tr.askByConnect
	if isSOCKS(to.proxy) {
		ask = askBySOCKS
	}
	if err := ask(socket, to); err != nil {
		socket.Close()
		return nil, proxyError(fmt.Errorf("the proxy %s made no tunnel to %s: %w", to.firstHop(), to.address, err))
	}
	if !to.secure {
		return socket, nil
	}
	limit.Progress()
	return uvnet.TLSClientContext(ctx, socket, tr.tlsFor(to.address)).Await(t)
}

func (tr *Transport) askByConnect(socket *uvnet.Socket, to route) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: to.address}, Host: to.address, Header: http.Header{}}
	maps.Copy(request.Header, tr.ProxyConnectHeader)
	authorize(request.Header, to.proxy)
	if err := request.Write(socket.Writer()); err != nil {
		return err
	}
	limited := &io.LimitedReader{R: socket.Reader(), N: int64(tr.MaxHeaderBytes)}
	reader := bufio.NewReader(limited)
	response, err := http.ReadResponse(reader, request)
	for err == nil && isInterim(response) {
		response, err = http.ReadResponse(reader, request)
	}
	switch {
	case err != nil && limited.N <= 0:
		return ErrHeaderTooLarge
	case err != nil:
		return err
	case response.StatusCode/100 != 2:
		return fmt.Errorf("it answered %q", response.Status)
	case reader.Buffered() > 0: // in TLS and HTTP alike, the client speaks first
		return errProxyExtra
	}
	return nil
}

func askBySOCKS(socket *uvnet.Socket, to route) error {
	var auth *proxy.Auth
	if user := to.proxy.User; user != nil {
		auth = &proxy.Auth{User: user.Username()}
		auth.Password, _ = user.Password()
	}
	dialer, err := proxy.SOCKS5("tcp", to.firstHop(), auth, dialled{socket.Conn()})
	if err == nil {
		_, err = dialer.Dial("tcp", to.address)
	}
	return err
}

// dialled gives package proxy a connection that is already made.
type dialled struct{ conn net.Conn }

func (d dialled) Dial(network, address string) (net.Conn, error) {
	return d.DialContext(context.Background(), network, address)
}

// DialContext spares it a goroutine.
func (d dialled) DialContext(context.Context, string, string) (net.Conn, error) { return d.conn, nil }

// Server is the Go side of load.go: it prints its port, and serves until it is killed.
//
// Usage: server CONTENDER tcp|http|https
package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strings"

	"github.com/panjf2000/gnet/v2"
	"github.com/valyala/fasthttp"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvnet"
)

const anyPort = "127.0.0.1:0"

// These match server.js and server.c.
var (
	canned = []byte("HTTP/1.1 200 OK\r\nContent-Length: 13\r\n\r\nHello, world\n")
	large  = make([]byte, 1<<20)
)

func answer(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/plain")
	if r.Method == http.MethodPost {
		_, _ = io.Copy(io.Discard, r.Body)
	}
	switch r.URL.Path {
	case "/large":
		w.Header().Set("Content-Length", "1048576")
		_, _ = w.Write(large)
	case "/price":
		_, _ = io.WriteString(w, `{"cents":2499,"currency":"EUR"}`)
	default:
		_, _ = io.WriteString(w, "Hello, world\n")
	}
}

func answerFast(ctx *fasthttp.RequestCtx) {
	ctx.SetContentType("text/plain")
	_, _ = ctx.WriteString("Hello, world\n")
}

func main() {
	contender, protocol := os.Args[1], os.Args[2]
	var secure *tls.Config
	if protocol == "https" {
		secure = &tls.Config{Certificates: []tls.Certificate{must(tls.LoadX509KeyPair(os.Getenv("BENCH_PEM"), os.Getenv("BENCH_PEM")))}}
	}
	switch {
	case strings.HasSuffix(contender, "Bridge"):
		log.Fatal(uv.Run(func(l *uv.Loop) {
			l.Hold()
			go serveHTTP(uvhttp.Bridge(l, uvhttp.OnLoop(http.HandlerFunc(answer))), secure)
		}))
	case contender == "fasthttp":
		listener := listen()
		announce(listener.Addr())
		log.Fatal((&fasthttp.Server{Handler: answerFast, NoDefaultServerHeader: true, Logger: log.New(io.Discard, "", 0)}).Serve(listener))
	case strings.HasPrefix(contender, "go-libuv"):
		log.Fatal(uv.Run(func(l *uv.Loop) { announce(listenOnLoop(l, contender, protocol, secure)) }))
	case contender == "gnet":
		listener := listen()
		_ = listener.Close() // gnet cannot tell which port it picked
		log.Fatal(gnet.Run(&gnetServer{addr: listener.Addr()}, "tcp://"+listener.Addr().String(), gnet.WithLogger(quiet{})))
	case protocol == "tcp":
		serveWithGoroutines()
	default:
		serveHTTP(http.HandlerFunc(answer), secure)
	}
}

func serveHTTP(handler http.Handler, secure *tls.Config) {
	listener := listen()
	announce(listener.Addr())
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	log.Fatal((&http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}).Serve(listener))
}

func listenOnLoop(l *uv.Loop, contender, protocol string, secure *tls.Config) net.Addr {
	if protocol == "tcp" {
		return must(uvnet.Listen(l, "tcp", anyPort, func(s *uvnet.Socket) {
			s.OnData(func([]byte) { _, _ = s.Send(canned) })
		})).Addr()
	}
	handler, options := uvhttp.OnLoop(http.HandlerFunc(answer)), []uvhttp.Option{}
	if strings.HasSuffix(contender, "OffLoop") {
		handler = uvhttp.OffLoop(http.HandlerFunc(answer))
	}
	if secure != nil {
		options = append(options, uvhttp.WithTLS(secure))
	}
	return must(uvhttp.Listen(l, anyPort, handler, options...)).Addr()
}

func serveWithGoroutines() {
	listener := listen()
	announce(listener.Addr())
	for {
		go func(conn net.Conn) {
			defer conn.Close()
			for request := make([]byte, 4096); ; _, _ = conn.Write(canned) {
				if _, err := conn.Read(request); err != nil {
					return
				}
			}
		}(must(listener.Accept()))
	}
}

type gnetServer struct {
	gnet.BuiltinEventEngine
	addr net.Addr
}

func (s *gnetServer) OnBoot(gnet.Engine) gnet.Action {
	announce(s.addr)
	return gnet.None
}

func (*gnetServer) OnTraffic(c gnet.Conn) gnet.Action {
	_, _ = c.Discard(-1)
	_, _ = c.Write(canned)
	return gnet.None
}

// quiet keeps gnet's log off standard output.
type quiet struct{}

func (quiet) Debugf(string, ...any)             {}
func (quiet) Infof(string, ...any)              {}
func (quiet) Warnf(string, ...any)              {}
func (quiet) Errorf(string, ...any)             {}
func (quiet) Fatalf(format string, args ...any) { log.Fatalf(format, args...) }

func listen() net.Listener {
	return must(new(net.ListenConfig).Listen(context.Background(), "tcp", anyPort))
}

func announce(addr net.Addr) { fmt.Println(addr.(*net.TCPAddr).Port) }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

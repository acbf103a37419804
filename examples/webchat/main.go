// Webchat is a chat room in the browser, over WebSockets. With -workers it is a cluster,
// whose primary passes each line on to every worker. SIGTERM shuts it down.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"syscall"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/cluster"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvproc"
)

// lines carries what guests say from a worker to the primary, and from there to all.
const lines cluster.Topic[[]byte] = "lines"

func main() {
	addr := flag.String("addr", "localhost:8080", "the `address` to listen on")
	workers := flag.Int("workers", 0, "how many `processes` serve, if not just this one")
	flag.Parse()
	err := uv.Run(func(l *uv.Loop) {
		switch {
		case *workers == 0:
			serveAlone(l, *addr)
		case cluster.IsPrimary():
			supervise(l, *workers)
		default:
			serveAsWorker(l, *addr)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
}

func serveAlone(l *uv.Loop, addr string) {
	r := newRoom()
	r.publish = r.broadcast
	server := must(uvhttp.Listen(l, addr, r.routes()))
	must(uvproc.OnceSignal(l, syscall.SIGTERM, func() { server.Shutdown(context.Background()) }))
	announce(server.Addr())
}

func serveAsWorker(l *uv.Loop, addr string) {
	member, r := must(cluster.Join(l)), newRoom()
	r.publish = func(line []byte) { _, _ = lines.Send(member, line) } // it fails only as the worker ends
	lines.On(member, r.broadcast)
	member.Serve("tcp", addr, must(uvhttp.NewServer(l, r.routes())))
}

func supervise(l *uv.Loop, workers int) {
	primary := must(cluster.NewPrimary(l, cluster.Config{}))
	starting := workers
	for range workers {
		worker := must(primary.Fork())
		worker.OnListening(func(addr net.Addr) {
			starting--
			if starting == 0 {
				announce(addr)
			}
		})
		lines.On(worker, func(line []byte) {
			for _, to := range primary.Workers() {
				_, _ = lines.Send(to, line) // it fails only for a worker that has left
			}
		})
	}
	must(uvproc.OnceSignal(l, syscall.SIGTERM, func() { primary.Shutdown() }))
}

func announce(addr net.Addr) { fmt.Printf("open http://%v\n", addr) }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

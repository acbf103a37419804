// Cluster serves HTTP from one process on each core, and replaces any that dies. SIGHUP
// restarts them one at a time, and SIGTERM lets them finish their requests.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"runtime"
	"syscall"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/cluster"
	"github.com/go-libuv/libuv/uv/uvexec"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvproc"
)

// respawnDelay keeps a worker that cannot start from being forked without a pause.
const respawnDelay = 100 * time.Millisecond

func main() {
	addr := flag.String("addr", "localhost:8080", "the `address` to listen on")
	workers := flag.Int("workers", runtime.GOMAXPROCS(0), "how many `processes` serve")
	flag.Parse()
	err := uv.Run(func(l *uv.Loop) {
		if cluster.IsPrimary() {
			supervise(l, *workers)
		} else {
			must(cluster.Join(l)).Serve("tcp", *addr, must(uvhttp.NewServer(l, hello)))
		}
	})
	if err != nil {
		log.Fatal(err)
	}
}

func hello(_ *uv.Task, w http.ResponseWriter, _ *http.Request) {
	fmt.Fprintln(w, "hello from process", os.Getpid())
}

func supervise(l *uv.Loop, workers int) {
	primary := must(cluster.NewPrimary(l, cluster.Config{}))
	fork := func() {
		if _, err := primary.Fork(); err != nil {
			log.Print(err)
		}
	}
	for range workers {
		fork()
	}
	primary.OnFork(func(w *cluster.Worker) {
		w.OnListening(func(addr net.Addr) { fmt.Println("worker", w.ID(), "listens on", addr) })
	})
	primary.OnExit(func(w *cluster.Worker, exit uvexec.Exit) {
		if !w.Retired() {
			fmt.Println("worker", w.ID(), "died:", exit)
			l.SetTimeout(respawnDelay, fork)
		}
	})
	must(uvproc.OnceSignal(l, syscall.SIGTERM, func() { primary.Shutdown() }))
	must(uvproc.OnSignal(l, syscall.SIGHUP, func() {
		primary.Restart().OnSettled(func(_ struct{}, err error) {
			if err != nil {
				log.Print(err)
			}
		})
	}))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Service reads a file, calls a blocking dependency with a timeout, sends events, and
// finishes its requests on SIGTERM or Ctrl-C.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"syscall"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvproc"
)

var (
	addr    = flag.String("addr", "localhost:8080", "the `address` to listen on")
	page    = flag.String("page", "README.md", "the `file` to serve at /")
	timeout = flag.Duration("timeout", time.Second, "how long /query?takes=300ms may wait for the database")
	grace   = flag.Duration("grace", 30*time.Second, "how long requests have to finish after a signal")
)

// queryDatabase stands for any library that blocks.
func queryDatabase(ctx context.Context, takes time.Duration) (string, error) {
	select {
	case <-time.After(takes):
		return "42 rows", nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func servePage(t *uv.Task, w http.ResponseWriter, _ *http.Request) {
	text, err := uvfs.ReadFile(t.Loop(), *page).Await(t)
	if err != nil {
		log.Print(err)
		http.Error(w, "the page cannot be read", http.StatusInternalServerError)
		return
	}
	_, _ = w.Write(text)
}

func serveQuery(t *uv.Task, w http.ResponseWriter, r *http.Request) {
	takes, _ := time.ParseDuration(r.FormValue("takes"))
	ctx, cancel := t.Loop().WithTimeout(r.Context(), *timeout)
	defer cancel()
	rows, err := uv.GoContext(ctx, t.Loop(), func(ctx context.Context) (string, error) { return queryDatabase(ctx, takes) }).Await(t)
	if err != nil {
		http.Error(w, "the database did not answer", http.StatusGatewayTimeout)
		return
	}
	fmt.Fprintln(w, rows)
}

func serveClock(t *uv.Task, w http.ResponseWriter, r *http.Request) {
	events := uvhttp.NewEventStream(t, w, r)
	// An error closes the stream, and Wait returns it.
	tell := func() { _ = events.Send(uvhttp.Event{Data: time.Now().Format(time.TimeOnly)}) }
	tell()
	defer t.Loop().SetInterval(time.Second, tell).Stop()
	if err := events.Wait(t); err != nil {
		log.Print(err)
	}
}

func start(l *uv.Loop) error {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", uvhttp.Handler(servePage))
	mux.Handle("GET /query", uvhttp.Handler(serveQuery))
	mux.Handle("GET /clock", uvhttp.Handler(serveClock))
	server, err := uvhttp.Listen(l, *addr, uvhttp.OnLoop(mux))
	if err != nil {
		return err
	}
	shutDown := func() {
		ctx, cancel := l.WithTimeout(context.Background(), *grace)
		server.Shutdown(ctx).OnSettled(func(_ struct{}, err error) {
			cancel()
			if err != nil {
				log.Print("some requests were cut off: ", err)
			}
		})
	}
	_, termErr := uvproc.OnceSignal(l, syscall.SIGTERM, shutDown)
	_, interruptErr := uvproc.OnceSignal(l, os.Interrupt, shutDown)
	fmt.Printf("listening on http://%s\n", server.Addr())
	return errors.Join(termErr, interruptErr)
}

func main() {
	flag.Parse()
	err := uv.Run(func(l *uv.Loop) {
		if err := start(l); err != nil {
			log.Fatal(err)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
}

package handlers

import (
	"net/http"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

func logging(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(w, r) })
}

func throttle(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(1) // want `time.Sleep`
		next.ServeHTTP(w, r)
	})
}

func chain(h http.Handler, all ...func(http.Handler) http.Handler) http.Handler {
	for _, wrap := range all {
		h = wrap(h)
	}
	return h
}

func wrapped(http.ResponseWriter, *http.Request)  { time.Sleep(1) } // want `time.Sleep`
func stripped(http.ResponseWriter, *http.Request) { time.Sleep(1) } // want `time.Sleep`
func added(http.ResponseWriter, *http.Request)    { time.Sleep(1) } // want `time.Sleep`
func slow(http.ResponseWriter, *http.Request)     { time.Sleep(1) }

type api struct{}

func (*api) ServeHTTP(http.ResponseWriter, *http.Request) { time.Sleep(1) } // want `time.Sleep`

func addRoutes(mux *http.ServeMux) { mux.HandleFunc("/added", added) }

func routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/events", func(w http.ResponseWriter, r *http.Request) {
		<-r.Context().Done() // want `use t.Wait\(ctx\)`
	})
	mux.Handle("/api", &api{})
	mux.Handle("/wrapped", logging(http.HandlerFunc(wrapped)))
	mux.Handle("/stripped", http.StripPrefix("/", http.HandlerFunc(stripped)))
	mux.Handle("/slow", uvhttp.OffLoop(logging(http.HandlerFunc(slow))))
	addRoutes(mux)
	return mux
}

func serve(l *uv.Loop) {
	uvhttp.Listen(l, ":80", uvhttp.OnLoop(chain(routes(), logging, throttle)))

	admin := http.NewServeMux()
	admin.HandleFunc("/slow", slow)
	admin.HandleFunc("/timer", func(http.ResponseWriter, *http.Request) {
		l.Sleep(1) // want `uv.Loop.Sleep belongs to the loop`
	})
	admin.Handle("/back", uvhttp.Handler(func(t *uv.Task, _ http.ResponseWriter, _ *http.Request) {
		l.Sleep(1).Await(t)
	}))
	uvhttp.Listen(l, ":81", uvhttp.OffLoop(logging(admin)))

	go http.ListenAndServe(":82", logging(http.HandlerFunc(slow)))
}

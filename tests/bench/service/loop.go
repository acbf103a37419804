package main

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

var requestID uv.Local[string]

func serveOnLoop() error {
	return uv.Run(func(l *uv.Loop) {
		mux := http.NewServeMux()
		mux.Handle("GET /items/{id}", uvhttp.Handler(func(t *uv.Task, w http.ResponseWriter, r *http.Request) {
			answer(w, r, func(id int) (offer, error) { return findOnLoop(r.Context(), t, id) })
		}))
		server, err := uvhttp.Listen(l, "127.0.0.1:0", uvhttp.OnLoop(loggedOnLoop(l, mux)))
		if err != nil {
			l.Fail(err)
			return
		}
		announce(server.Addr())
	})
}

func loggedOnLoop(l *uv.Loop, next http.Handler) http.Handler {
	requests := 0
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests++
		id := strconv.Itoa(requests)
		requestID.Run(l, id, func() { serveAndLog(next, w, r, id) })
	})
}

func findOnLoop(ctx context.Context, t *uv.Task, id int) (offer, error) {
	l := t.Loop()
	ctx, cancel := l.WithTimeout(ctx, timeout)
	defer cancel()
	found := offer{ID: id}
	found.Request, _ = requestID.Get(l)

	response, err := uvhttp.FetchContext(ctx, l, priceURL(id)).Await(t)
	if err != nil {
		return found, err
	}
	if err := decodePrice(response, &found.Price); err != nil {
		return found, err
	}
	content, err := uvfs.ReadFileContext(ctx, l, itemPath(id)).Await(t)
	if err != nil {
		return found, err
	}
	err = json.Unmarshal(content, &found.Item)
	return found, err
}

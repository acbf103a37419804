package main

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync/atomic"
)

type requestKey struct{}

// The default would keep two idle connections, and dial for nearly every request.
var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

func serveWithGoroutines() error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /items/{id}", func(w http.ResponseWriter, r *http.Request) {
		answer(w, r, func(id int) (offer, error) { return findBlocking(r.Context(), id) })
	})
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	announce(listener.Addr())
	return (&http.Server{Handler: logged(mux)}).Serve(listener)
}

func logged(next http.Handler) http.Handler {
	var requests atomic.Int64
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id := strconv.FormatInt(requests.Add(1), 10)
		serveAndLog(next, w, r.WithContext(context.WithValue(r.Context(), requestKey{}, id)), id)
	})
}

func findBlocking(ctx context.Context, id int) (offer, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	found := offer{ID: id}
	found.Request, _ = ctx.Value(requestKey{}).(string)

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, priceURL(id), nil)
	if err != nil {
		return found, err
	}
	response, err := client.Do(request)
	if err != nil {
		return found, err
	}
	if err := decodePrice(response, &found.Price); err != nil {
		return found, err
	}
	content, err := os.ReadFile(itemPath(id))
	if err != nil {
		return found, err
	}
	err = json.Unmarshal(content, &found.Item)
	return found, err
}

// Service is a whole program for service.go to time: a JSON API behind a mux and a logging
// middleware. For each request it keeps an id, sets a timeout, fetches a price from another
// server and reads a file. It is written as one would write it for go-libuv (loop.go), for
// net/http (goroutines.go) and for Node (service.js).
//
// It prints its port, logs to standard error, and serves until it is killed.
//
// Usage: service CONTENDER UPSTREAM-URL FOLDER
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

const timeout = 2 * time.Second

var (
	upstream, folder string
	logger           = slog.New(slog.NewJSONHandler(os.Stderr, nil))
)

// An item is what a file holds.
type item struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Tags        []string `json:"tags"`
}

// A price is what the upstream server sends.
type price struct {
	Cents    int    `json:"cents"`
	Currency string `json:"currency"`
}

// An offer is the answer.
type offer struct {
	ID      int    `json:"id"`
	Request string `json:"request"`
	Item    item   `json:"item"`
	Price   price  `json:"price"`
}

func priceURL(id int) string { return upstream + "/price?item=" + strconv.Itoa(id) }

func itemPath(id int) string { return filepath.Join(folder, strconv.Itoa(id)+".json") }

// answer is the part of a handler that does not depend on how it waits.
func answer(w http.ResponseWriter, r *http.Request, find func(id int) (offer, error)) {
	id, err := strconv.Atoi(r.PathValue("id"))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	found, err := find(id)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(found)
}

func decodePrice(response *http.Response, into *price) error {
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the upstream server said %s", response.Status)
	}
	return json.NewDecoder(response.Body).Decode(into)
}

// A recorder tells the middleware a reply's status.
type recorder struct {
	http.ResponseWriter
	status int
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func serveAndLog(next http.Handler, w http.ResponseWriter, r *http.Request, id string) {
	start, reply := time.Now(), &recorder{w, http.StatusOK}
	next.ServeHTTP(reply, r)
	logger.Info("request", "id", id, "method", r.Method, "path", r.URL.Path, "status", reply.status, "took", time.Since(start))
}

func announce(addr net.Addr) { fmt.Println(addr.(*net.TCPAddr).Port) }

func main() {
	upstream, folder = os.Args[2], os.Args[3]
	if os.Args[1] == "net/http" {
		log.Fatal(serveWithGoroutines())
	}
	log.Fatal(serveOnLoop())
}

package main

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvws"
)

//go:embed page.html
var page []byte

// A room is the guests of one process. It needs no lock, as only one task runs at a time.
type room struct {
	guests  map[*uvws.Conn]bool
	publish func(line []byte) // has broadcast called in every process
}

func newRoom() *room { return &room{guests: map[*uvws.Conn]bool{}} }

// A line is what the page shows: a guest's words, or a notice if it is from nobody.
type line struct {
	From    string `json:"from,omitempty"`
	Text    string `json:"text"`
	Process int    `json:"process"`
}

func (r *room) say(from, text string) { r.publish(must(json.Marshal(line{from, text, os.Getpid()}))) }

// broadcast never waits. A guest who falls too far behind is closed, and the rest go on.
func (r *room) broadcast(line []byte) {
	for guest := range r.guests {
		_, _ = guest.Send(uvws.Message{Data: line, Text: true})
	}
}

func (r *room) routes() uvhttp.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page) })
	mux.Handle("GET /socket", uvhttp.Handler(r.admit))
	return uvhttp.OnLoop(mux)
}

// pace is the least time between a guest's lines. Faster ones wait, in the end in their sender.
const pace = 50 * time.Millisecond

func (r *room) admit(t *uv.Task, w http.ResponseWriter, request *http.Request) {
	guest, err := uvws.Accept(w, request, uvws.Config{MaxMessageBytes: 4 << 10, MaxQueuedBytes: 1 << 20})
	if err != nil {
		return // the client has been told why
	}
	name := fmt.Sprintf("%.30s", cmp.Or(request.FormValue("name"), "a guest"))
	r.guests[guest] = true
	r.say("", name+" joined")
	for m, err := range guest.Messages(context.Background(), t) {
		if err != nil || guest.Closed() { // a shutdown need not wait for lines that are being paced
			break
		}
		r.say(name, string(m.Data))
		_, _ = t.Loop().Sleep(pace).Await(t)
	}
	delete(r.guests, guest)
	r.say("", name+" left")
}

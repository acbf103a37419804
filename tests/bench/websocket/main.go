// Websocket is the Go side of ../websocket.go: our server, and the clients of both.
//
// Usage:
//
//	websocket serve echo|burst
//	websocket load echo|burst URL CLIENTS BYTES SECONDS
package main

import (
	"fmt"
	"log"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvws"
)

// burstMessages matches server.js.
const burstMessages = 10

func main() {
	bursts := os.Args[2] == "burst"
	if os.Args[1] == "serve" {
		log.Fatal(uv.Run(func(l *uv.Loop) { serve(l, bursts) }))
	}
	number := func(arg int) int { return must(strconv.Atoi(os.Args[arg])) }
	clients := connect(os.Args[3], number(4), number(5))
	load(clients, bursts, time.Second)
	load(clients, bursts, time.Duration(number(6))*time.Second)
}

// serve prints its URL. It answers a message with itself, or with a burst of it to every client.
func serve(l *uv.Loop, bursts bool) {
	clients := map[*uvws.Conn]bool{}
	broadcast := func(m uvws.Message) {
		for range burstMessages {
			for c := range clients {
				_, _ = c.Send(m)
			}
		}
	}
	server := must(uvhttp.Listen(l, "127.0.0.1:0", func(_ *uv.Task, w http.ResponseWriter, r *http.Request) {
		c := must(uvws.Accept(w, r, uvws.Config{}))
		clients[c] = true
		c.OnClose(func(uvws.Status) { delete(clients, c) })
		if bursts {
			c.OnMessage(broadcast)
		} else {
			c.OnMessage(func(m uvws.Message) { _, _ = c.Send(m) })
		}
	}))
	fmt.Print("ws://", server.Addr(), "\n")
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

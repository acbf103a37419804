package main

import (
	"fmt"
	"os"
	"sync"
	"time"
)

var webSockets = topic{sections: []section{loads{title: "A WebSocket server, beside npm's ws", rows: []load{
	{name: "websocket-echo", traffic: messages{"echo", 100, 100}, peers: []rival{{node, 1.3}}},
	{name: "websocket-echo-16KiB", traffic: messages{"echo", 100, 16 * kib}, peers: []rival{{node, 0}}},
	{name: "websocket-burst", traffic: messages{"burst", 100, 100}, peers: []rival{{node, 4}}},
	{name: "websocket-burst-1000-clients", traffic: messages{"burst", 1000, 100}, peers: []rival{{node, 0}}},
}, note: "Times are the server's CPU time for each text message that it sends. In an echo, each client has one message in flight. " +
	"In a burst, the server sends ten to every client in one turn, and latency lasts until a client has the tenth."}}}

// count is what the clients in websocket/ ask of a server.
type messages struct {
	mode           string
	clients, bytes int
}

func (messages) lacks() string {
	if _, err := os.Stat("node_modules/ws"); err != nil {
		return "npm's ws, from `make npm`"
	}
	return ""
}

var socketProgram = sync.OnceValue(func() string { return build("bench-websocket", `go build -o "$0" ./websocket`) })

func (m messages) on(who contender) strain {
	s := server{Cmd: onCore(0, socketProgram(), "serve", m.mode)}
	if who == node {
		s.Cmd = onCore(0, *nodePath, "websocket/server.js", m.mode)
	}
	output := must(s.StdoutPipe())
	check(s.Start())
	defer s.stop()
	must(fmt.Fscanln(output, &s.url))

	// The clients report when they have warmed up, and again at the end.
	clients := onCore(1, socketProgram(), "load", m.mode, s.url, fmt.Sprint(m.clients), fmt.Sprint(m.bytes), fmt.Sprint(*seconds))
	output = must(clients.StdoutPipe())
	check(clients.Start())
	var count, latency float64
	must(fmt.Fscanln(output, &count, &latency))
	before := s.cpuTime()
	must(fmt.Fscanln(output, &count, &latency))
	cpu := s.cpuTime() - before
	check(clients.Wait())
	return strain{float64(cpu) / float64(time.Microsecond) / count, latency / float64(time.Millisecond)}
}

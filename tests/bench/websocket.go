package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"sync"
	"time"
)

var webSockets = topic{sections: []section{socketLoads{
	{name: "websocket-echo", mode: "echo", clients: 100, bytes: 100, target: 1.3},
	{name: "websocket-echo-16KiB", mode: "echo", clients: 100, bytes: 16 * kib},
	{name: "websocket-burst", mode: "burst", clients: 100, bytes: 100, target: 4},
	{name: "websocket-burst-1000-clients", mode: "burst", clients: 1000, bytes: 100},
}}}

// A socketLoad is what the clients in websocket/ ask of a server.
type socketLoad struct {
	name, mode     string
	clients, bytes int
	target         float64
}

// socketLoads is a table of them, beside npm's ws.
type socketLoads []socketLoad

var socketProgram = sync.OnceValue(func() string { return build("bench-websocket", `go build -o "$0" ./websocket`) })

func (l socketLoad) on(who contender) strain {
	s := server{Cmd: onCore(0, socketProgram(), "serve", l.mode)}
	if who == node {
		s.Cmd = onCore(0, *nodePath, "websocket/server.js", l.mode)
	}
	output := must(s.StdoutPipe())
	check(s.Start())
	defer s.stop()
	must(fmt.Fscanln(output, &s.url))

	// The clients report when they have warmed up, and again at the end.
	clients := onCore(1, socketProgram(), "load", l.mode, s.url, fmt.Sprint(l.clients), fmt.Sprint(l.bytes), fmt.Sprint(*seconds))
	output = must(clients.StdoutPipe())
	check(clients.Start())
	var messages, latency float64
	must(fmt.Fscanln(output, &messages, &latency))
	before := s.cpuTime()
	must(fmt.Fscanln(output, &messages, &latency))
	cpu := s.cpuTime() - before
	check(clients.Wait())
	return strain{float64(cpu) / float64(time.Microsecond) / messages, latency / float64(time.Millisecond)}
}

func (t socketLoads) print() {
	const title = "A WebSocket server"
	rows := slices.DeleteFunc(slices.Clone(t), func(l socketLoad) bool { return !regexp.MustCompile(*only).MatchString(l.name) })
	if len(rows) == 0 {
		return
	}
	if _, err := os.Stat("node_modules/ws"); err != nil {
		fmt.Printf("\n### %s\n\nNot measured: it needs npm's ws, from `make npm`.\n", title)
		return
	}
	printHeading(title, "Workload", "ws, µs", "Ours, µs", "ws's p99, ms", "Our p99, ms", "ws / ours", "Target")
	for _, l := range rows {
		var mine, theirs []strain
		for range *runs {
			mine, theirs = append(mine, l.on(ours)), append(theirs, l.on(node))
		}
		c := compare(replay(theirs), replay(mine))
		plot(title, l.name, node, c)
		fmt.Printf("| %s | %.2f | %.2f | %.2f | %.2f | %s | %s |\n",
			l.name, c.first, c.second, medianLatency(theirs), medianLatency(mine), c.spread(), verdict(c.ratio, l.target))
	}
	fmt.Println("\nTimes are the server's CPU time for each text message that it sends. In an echo, each client has one message in flight. " +
		"In a burst, the server sends ten to every client in one turn, and latency lasts until a client has the tenth.")
}

package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
)

var seconds = flag.Int("seconds", 2, "how long wrk loads a server in each run, after a second to warm it up")

// A load is what wrk asks of a server, over 100 connections.
type load struct {
	name, protocol, path string
	pipelined, posted    int
	closes               bool      // each request has a connection of its own
	ours                 contender // if not plain go-libuv
	peers                []rival
}

type rival struct {
	who    contender
	target float64
}

// loads is a table of them.
type loads struct {
	title string
	rows  []load
}

// A strain is a server's CPU time per request, and the 99th percentile of latency.
type strain struct{ cpu, latency float64 }

func (l load) on(who contender) strain {
	s := startServer(who, l.protocol)
	defer s.stop()
	l.run(s, 1)
	before := s.cpuTime()
	requests, latency := l.run(s, *seconds)
	return strain{float64(s.cpuTime()-before) / float64(time.Microsecond) / requests, latency / 1e3}
}

func (l load) run(s server, seconds int) (requests, latency float64) {
	args := []string{"wrk", "-t1", "-c100", fmt.Sprint("-d", seconds), "-s", "server/load.lua"}
	if l.closes {
		args = append(args, "-H", "Connection: close")
	}
	output := string(must(onCore(1, append(args, s.url+"/"+l.path, "--", fmt.Sprint(max(l.pipelined, 1)), fmt.Sprint(l.posted))...).Output()))
	_, result, _ := strings.Cut(output, "result")
	var failures int
	if must(fmt.Sscan(result, &requests, &latency, &failures)); failures > 0 {
		log.Fatalf("bench: %s failed requests:\n%s", s.Args, output)
	}
	return requests, latency
}

func (t loads) print() {
	rows := slices.DeleteFunc(slices.Clone(t.rows), func(l load) bool { return !regexp.MustCompile(*only).MatchString(l.name) })
	if len(rows) == 0 {
		return
	}
	if _, err := exec.LookPath("wrk"); err != nil {
		fmt.Printf("\n### %s\n\nNot measured: it needs wrk.\n", t.title)
		return
	}
	printHeading(t.title, "Workload", "Peer", "Peer, µs", "Ours, µs", "Peer's p99, ms", "Our p99, ms", "Peer / ours", "Target")
	for _, l := range rows {
		l.print(t.title)
	}
}

func (l load) print(title string) {
	var mine []strain
	theirs := make([][]strain, len(l.peers))
	for range *runs {
		mine = append(mine, l.on(cmp.Or(l.ours, ours)))
		for i, peer := range l.peers {
			theirs[i] = append(theirs[i], l.on(peer.who))
		}
	}
	for i, peer := range l.peers {
		c := compare(replay(theirs[i]), replay(mine))
		plot(title, l.name, peer.who, c)
		fmt.Printf("| %s | %s | %.2f | %.2f | %.2f | %.2f | %s | %s |\n", l.name, peer.who, c.first, c.second,
			medianLatency(theirs[i]), medianLatency(mine), c.spread(), verdict(c.ratio, peer.target))
	}
}

// replay lets one series of ours stand beside each peer's.
func replay(series []strain) func() sample {
	return func() sample {
		next := series[0]
		series = series[1:]
		return sample{Nanoseconds: next.cpu}
	}
}

func medianLatency(series []strain) float64 {
	var latencies []float64
	for _, s := range series {
		latencies = append(latencies, s.latency)
	}
	return median(latencies)
}

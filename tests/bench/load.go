package main

import (
	"cmp"
	"flag"
	"fmt"
	"regexp"
	"slices"
)

var seconds = flag.Int("seconds", 2, "how long a server is loaded in each run, once it has warmed up")

// A load is one kind of traffic, on our server and on its peers.
type load struct {
	name    string
	traffic traffic
	ours    contender // if not plain go-libuv
	peers   []rival
}

// traffic is what clients on one core ask of a server on the other.
type traffic interface {
	// on starts who's server, and measures it.
	on(who contender) strain
	// lacks names what it needs and this machine does not have, or is empty.
	lacks() string
}

type rival struct {
	who    contender
	target float64
}

// loads is a table of them.
type loads struct {
	title, note string
	rows        []load
}

// A strain is a server's microseconds of CPU time per request, and the 99th percentile of
// latency in milliseconds.
type strain struct{ cpu, latency float64 }

func (t loads) print() {
	rows := slices.DeleteFunc(slices.Clone(t.rows), func(l load) bool { return !regexp.MustCompile(*only).MatchString(l.name) })
	if len(rows) == 0 {
		return
	}
	if missing := rows[0].traffic.lacks(); missing != "" {
		fmt.Printf("\n### %s\n\nNot measured: it needs %s.\n", t.title, missing)
		return
	}
	printHeading(t.title, "Workload", "Peer", "Peer, µs", "Ours, µs", "Peer's p99, ms", "Our p99, ms", "Peer / ours", "Target")
	for _, l := range rows {
		l.print(t.title)
	}
	printNote(t.note)
}

func (l load) print(title string) {
	var mine []strain
	theirs := make([][]strain, len(l.peers))
	for range *runs {
		mine = append(mine, l.traffic.on(cmp.Or(l.ours, ours)))
		for i, peer := range l.peers {
			theirs[i] = append(theirs[i], l.traffic.on(peer.who))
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

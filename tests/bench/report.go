package main

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// A row is one workload beside one peer.
type row struct {
	workload     string
	size, rounds int
	peer         contender
	target       float64 // for the ratio; zero if there is none
}

type table struct {
	title      string
	ours       contender
	rows       []row
	meanTarget float64
	note       string
}

var tables = []table{
	{title: "Scheduling", ours: ours, meanTarget: 3, rows: []row{
		{"tick-chain", 1e6, 20, node, 4},
		{"microtask-chain", 1e6, 20, node, 4},
		{"then-chain", 1e6, 1, node, 2.5},
		{"await-settled", 1e6, 20, node, 5},
		{"await-interleaved", 1e6, 10, node, 0.3},
		{"immediate-burst", 1e6, 5, node, 2},
		{"immediate-chain", 1e5, 5, node, 2},
		{"timer-set-clear", 1e6, 3, node, 2.5},
		{"timer-fire", 1e6, 2, node, 2.5},
	}, note: "An await that really suspends switches coroutines, hence its target below 1. " +
		"A table below has the same hand-off with a goroutine and channels."},
	{title: "The thin layer", ours: thin, rows: []row{
		{"callback", 1e6, 10, plainC, 0},
		{"tcp-round-trip", 5e4, 2, plainC, 0.9},
		{"tcp-try-write", 5e4, 2, plainC, 0.9},
		{"tcp-64KiB", 1e4, 2, plainC, 0.9},
		{"udp-packet", 1e5, 2, plainC, 0.9},
		{"stat", 1e5, 2, plainC, 0.9},
		{"pool-job", 1e5, 2, plainC, 0.9},
	}, note: "A callback may add at most 80 ns to C's, and must allocate nothing."},
	{title: "Beside other Go designs", ours: ours, rows: []row{
		{"await-interleaved", 1e5, 5, channels, 0},
		{"await-interleaved", 1e4, 5, lockedChannels, 0},
		{"timer-set-clear", 1e5, 5, gojaLoop, 5},
		{"timer-fire", 1e5, 5, gojaLoop, 5},
		{"post", 1e6, 3, gojaLoop, 1},
	}},
	{title: "Other mixes", ours: ours, rows: []row{
		{"then-chain", 1e6, 5, node, 0},
		{"then-chain", 1e4, 300, node, 0},
		{"tick-burst", 1e6, 5, node, 0},
		{"timer-many-delays", 1e5, 5, node, 0},
		{"timer-refresh", 1e6, 5, node, 0},
		{"async-call", 1e6, 3, node, 0},
		{"sleep-many", 1e4, 20, node, 0},
		{"promise-all", 1e5, 20, node, 0},
		{"stat", 2e4, 3, node, 0},
	}},
}

// costs are timed at two sizes, with no peer.
var costs = []row{
	{workload: "timer-fire", size: 1e5, rounds: 20},
	{workload: "then-chain", size: 1e5, rounds: 30},
	{workload: "immediate-burst", size: 1e5, rounds: 50},
	{workload: "thin-handles", size: 1e4, rounds: 100},
	{workload: "pool-job", size: 1e4, rounds: 10},
}

func selected(rows []row) []row {
	pattern := must(regexp.Compile(*only))
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !pattern.MatchString(r.workload) })
}

// scaled returns a multiple of the row's size, with about as many operations.
func (r row) scaled(factor float64) (size, rounds int) {
	factor *= *scale
	return max(int(float64(r.size)*factor)/tasks, 1) * tasks, max(int(float64(r.rounds)/factor), 1)
}

func (r row) sample(who contender, factor float64) sample {
	size, rounds := r.scaled(factor)
	return sampleOf(who, r.workload, size, rounds)
}

// A comparison is the medians of two interleaved series.
type comparison struct {
	first, second, allocations float64
	ratio, lowest, highest     float64 // of first to second
}

func compare(first, second func() sample) comparison {
	var firsts, seconds, ratios, allocations []float64
	for range *runs {
		a, b := first(), second()
		firsts, seconds = append(firsts, a.Nanoseconds), append(seconds, b.Nanoseconds)
		ratios, allocations = append(ratios, a.Nanoseconds/b.Nanoseconds), append(allocations, b.Allocations)
	}
	return comparison{
		median(firsts), median(seconds), median(allocations),
		median(ratios), slices.Min(ratios), slices.Max(ratios),
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (c comparison) spread() string {
	return fmt.Sprintf("%.2f (%.2f to %.2f)", c.ratio, c.lowest, c.highest)
}

func verdict(ratio, target float64) string {
	switch {
	case target == 0:
		return ""
	case ratio < target:
		return fmt.Sprint(target, ", MISSED")
	}
	return fmt.Sprint(target, ", met")
}

func printHeading(title string, columns ...string) {
	fmt.Printf("\n### %s\n\n", title)
	for _, column := range columns {
		fmt.Printf("| %s ", column)
	}
	fmt.Println("|\n" + strings.Repeat("|---", len(columns)) + "|")
}

func (t table) print() {
	rows := selected(t.rows)
	if len(rows) == 0 {
		return
	}
	printHeading(t.title, "Workload", "Size × rounds", "Peer", "Peer, ns", "Ours, ns", "Allocations", "Peer / ours", "Target")
	var sumOfLogs float64
	for _, r := range rows {
		c := compare(func() sample { return r.sample(r.peer, 1) }, func() sample { return r.sample(t.ours, 1) })
		size, rounds := r.scaled(1)
		sumOfLogs += math.Log(c.ratio)
		fmt.Printf("| %s | %d × %d | %s | %.1f | %.1f | %.2f | %s | %s |\n",
			r.workload, size, rounds, r.peer, c.first, c.second, c.allocations, c.spread(), verdict(c.ratio, r.target))
	}
	if t.meanTarget != 0 && len(rows) == len(t.rows) {
		mean := math.Exp(sumOfLogs / float64(len(rows)))
		fmt.Printf("| geometric mean | | | | | | %.2f | %s |\n", mean, verdict(mean, t.meanTarget))
	}
	if t.note != "" {
		fmt.Printf("\n%s\n", t.note)
	}
}

func printCosts() {
	rows := selected(costs)
	if len(rows) == 0 {
		return
	}
	printHeading("Ten times the size", "Workload", "Size", "ns", "ns at ten times", "Allocations", "Growth, at most 1.5")
	for _, r := range rows {
		c := compare(func() sample { return r.sample(ours, 10) }, func() sample { return r.sample(ours, 1) })
		size, _ := r.scaled(1)
		fmt.Printf("| %s | %d | %.1f | %.1f | %.2f | %s |\n",
			r.workload, size, c.second, c.first, c.allocations, c.spread())
	}
}

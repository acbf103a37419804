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

// tenfold is the ratio in one run at ten times the size.
func (r row) tenfold(ours contender) string {
	if !*large {
		return ""
	}
	return fmt.Sprintf("%.2f", r.sample(r.peer, 10).Nanoseconds/r.sample(ours, 10).Nanoseconds)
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
	printHeading(t.title, "Workload", "Size × rounds", "Peer", "Peer, ns", "Ours, ns", "Allocations", "Peer / ours", "At ten times the size", "Target")
	var sumOfLogs float64
	for _, r := range rows {
		c := compare(func() sample { return r.sample(r.peer, 1) }, func() sample { return r.sample(t.ours, 1) })
		size, rounds := r.scaled(1)
		sumOfLogs += math.Log(c.ratio)
		plot(t.title, r.workload, r.peer, c)
		fmt.Printf("| %s | %d × %d | %s | %.1f | %.1f | %.2f | %s | %s | %s |\n",
			r.workload, size, rounds, r.peer, c.first, c.second, c.allocations, c.spread(), r.tenfold(t.ours), verdict(c.ratio, r.target))
	}
	if t.meanTarget != 0 && len(rows) == len(t.rows) {
		mean := math.Exp(sumOfLogs / float64(len(rows)))
		fmt.Printf("| geometric mean | | | | | | %.2f | | %s |\n", mean, verdict(mean, t.meanTarget))
	}
	printNote(t.note)
}

func printNote(note string) {
	if note != "" {
		fmt.Printf("\n%s\n", note)
	}
}

// growth is workloads that are timed at two sizes, with no peer.
type growth []row

func (g growth) print() {
	rows := selected(g)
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

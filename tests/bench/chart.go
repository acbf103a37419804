package main

import (
	"flag"
	"fmt"
	"html"
	"math"
	"os"
	"strings"
)

var chartPath = flag.String("chart", "", "draw the ratios to Node in this SVG `file`")

// A bar is one workload's ratio to Node.
type bar struct {
	table, workload string
	comparison
}

var bars []bar

func plot(table, workload string, peer contender, c comparison) {
	if peer == node {
		bars = append(bars, bar{table, workload, c})
	}
}

// The scale is logarithmic, so that half and double are equally far from even.
const (
	chartWidth, rowHeight = 760, 15
	evenAt, perDoubling   = 420, 70
	leftmost, rightmost   = 1. / 8, 16
)

func position(ratio float64) float64 {
	return evenAt + perDoubling*math.Log2(min(max(ratio, leftmost), rightmost))
}

func drawChart() {
	var rows, grid strings.Builder
	y, table := 50, ""
	for _, b := range bars {
		if b.table != table {
			y, table = y+rowHeight+6, b.table
			fmt.Fprintf(&rows, `<text x="8" y="%d" font-weight="bold">%s</text>`+"\n", y, html.EscapeString(table))
		}
		y += rowHeight
		colour, end := "#2a7ab0", position(b.ratio)
		if b.ratio < 1 {
			colour = "#d9822b"
		}
		fmt.Fprintf(&rows, `<text x="18" y="%d">%s</text><rect x="%.1f" y="%d" width="%.1f" height="10" fill="%s"/>`,
			y, html.EscapeString(b.workload), min(end, evenAt), y-9, math.Abs(end-evenAt), colour)
		fmt.Fprintf(&rows, `<path d="M%.1f %dH%.1f" stroke="#222"/><text x="%d" y="%d" text-anchor="end">%.2f</text>`+"\n",
			position(b.lowest), y-4, position(b.highest), chartWidth-8, y, b.ratio)
	}
	for ratio := leftmost; ratio <= rightmost; ratio *= 2 {
		fmt.Fprintf(&grid, `<path d="M%.0[1]f 52V%[2]d" stroke="#ddd"/><text x="%.0[1]f" y="46" text-anchor="middle">%[3]g</text>`+"\n",
			position(ratio), y+5, ratio)
	}
	check(os.WriteFile(*chartPath, fmt.Appendf(nil,
		`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="11">
<rect width="100%%" height="100%%" fill="white"/>
<text x="8" y="22" font-size="14">Node's CPU time over ours: further right is faster. A line is the range of the runs.</text>
%s%s</svg>
`, chartWidth, y+12, &grid, &rows), 0o644))
}

package looptest

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode/utf8"
)

const (
	contextLines = 8  // on each side of the first divergence
	columnWidth  = 60 // in characters
)

func (r Result) difference() string {
	var text strings.Builder
	s := r.Scenario
	fmt.Fprintf(&text, "FAIL %v", s.Place)
	if s.Name != "" && s.Name != s.Place.File {
		text.WriteString(" " + s.Name)
	}
	if s.IsCheck() {
		return fmt.Sprintf("%s\n  found: %v\n  rule: %s", &text, r.Err, r.Rule)
	}
	if s.About != "" {
		text.WriteString("\n  about: " + s.About)
	}
	got, details := r.describe(r.Got), ""
	if r.Err != nil && r.Line > len(r.Got) {
		got, details, _ = strings.Cut(r.Err.Error(), "\n")
	} else if r.Err != nil {
		details = "later: " + r.Err.Error()
	}
	fmt.Fprintf(&text, "\n  line %d: got %s, want %s\n  rule: %s\n", r.Line, got, r.describe(r.Want), r.Rule)
	for line := range strings.Lines(strings.TrimSpace(details)) {
		text.WriteString("    " + strings.TrimRight(line, "\n") + "\n")
	}
	return text.String() + "\n" + r.sideBySide()
}

// describe gives one trace's line where the two part, with the part that differs.
func (r Result) describe(trace []string) string {
	if r.Line > len(trace) {
		return "the end of the trace"
	}
	text := trace[r.Line-1]
	if r.Line <= min(len(r.Want), len(r.Got)) {
		if same := commonPrefix([]rune(r.Want[r.Line-1]), []rune(r.Got[r.Line-1])); same >= columnWidth-1 {
			text = "…" + string([]rune(text)[same-columnWidth/3:])
		}
	}
	return strconv.Quote(clip(text))
}

func (r Result) sideBySide() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	length := max(len(r.Want), len(r.Got), r.Line)
	first, last := max(r.Line-contextLines, 1), min(r.Line+contextLines, length)
	fmt.Fprint(table, "\t\twant\tgot")
	for line := first; line <= last; line++ {
		mark := ""
		if line == r.Line {
			mark = "  >"
		}
		fmt.Fprintf(table, "\n%s\t%d\t%s\t%s", mark, line, cell(r.Want, line, nil), cell(r.Got, line, r.Err))
	}
	table.Flush()
	if last < length {
		fmt.Fprintf(&text, "\n     and %d more", length-last)
	}
	return text.String()
}

func cell(trace []string, line int, err error) string {
	switch {
	case line == len(trace)+1 && err != nil:
		return "(cut short)"
	case line == len(trace)+1:
		return "(end)"
	case line > len(trace):
		return ""
	}
	// Quoting keeps a tab or a terminal's escape code from acting as one.
	text := clip(trace[line-1])
	if text == "" || text != strings.TrimSpace(text) || !utf8.ValidString(text) ||
		strings.ContainsFunc(text, func(char rune) bool { return !strconv.IsPrint(char) }) {
		return strconv.Quote(text)
	}
	return text
}

func clip(text string) string {
	if utf8.RuneCountInString(text) <= columnWidth {
		return text
	}
	return fmt.Sprintf("%.*s…", columnWidth-1, text)
}

package monitor

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Resources is what [Active] returns.
type Resources []Resource

// KeepingAlive returns those that keep the loop alive.
func (rs Resources) KeepingAlive() Resources { return rs.keepingAlive(true) }

func (rs Resources) keepingAlive(keepsAlive bool) Resources {
	return slices.DeleteFunc(slices.Clone(rs), func(r Resource) bool { return r.KeepsAlive != keepsAlive })
}

// String lists what keeps the loop alive, and then the rest. Of many resources
// that differ only in their Detail, it shows the first few.
func (rs Resources) String() string {
	text := "Keeping the loop alive:\n" + cmp.Or(rs.keepingAlive(true).lines(), "  nothing\n")
	if rest := rs.keepingAlive(false).lines(); rest != "" {
		text += "Not keeping it alive:\n" + rest
	}
	return strings.TrimSuffix(text, "\n")
}

const maxAlikeShown = 3

func (rs Resources) lines() string {
	var order []Resource
	groups := map[Resource]Resources{}
	for _, r := range rs {
		key := r
		key.Detail = ""
		if groups[key] == nil {
			order = append(order, key)
		}
		groups[key] = append(groups[key], r)
	}
	var text strings.Builder
	for _, key := range order {
		group := groups[key]
		for _, r := range group[:min(len(group), maxAlikeShown)] {
			fmt.Fprintf(&text, "  %v\n", r)
		}
		if more := len(group) - maxAlikeShown; more > 0 {
			fmt.Fprintf(&text, "  and %d more like that\n", more)
		}
	}
	return text.String()
}

// String formats r on one line, as "tcp 127.0.0.1:80, created at /src/main.go:12".
func (r Resource) String() string {
	text, detail := r.Kind, r.Detail
	if strings.ContainsFunc(detail, unicode.IsControl) { // a path can hold anything
		detail = strconv.Quote(detail)
	}
	if detail != "" {
		text += " " + detail
	}
	// One of this library's own functions says little, so it is a last resort.
	if r.Function.IsUsers() || r.Origin.File+r.Awaiting.File == "" && r.Function.Function != "" {
		text += fmt.Sprint(", runs ", r.Function)
	}
	if r.Origin.File != "" {
		text += ", created at " + fileAndLine(r.Origin)
	}
	if r.Awaiting.File != "" {
		text += ", awaiting at " + fileAndLine(r.Awaiting)
	}
	return text
}

func fileAndLine(p Place) string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

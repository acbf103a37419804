package looptest

import (
	"encoding/json"
	"strconv"
	"strings"
)

// JSON returns the scenario as the text of a file, with an op on each line.
func (s *Scenario) JSON() string {
	f := formatter{indent: "  "}
	f.scenario(s)
	return f.String() + "\n"
}

// MarshalJSON returns the scenario on one line, as a .jsonl file has it. A check
// has no such form, and gives [errors.ErrUnsupported].
func (s *Scenario) MarshalJSON() ([]byte, error) {
	if s.IsCheck() {
		return nil, errNeedsRunner
	}
	var f formatter
	f.scenario(s)
	return []byte(f.String()), nil
}

// A formatter writes indented text, or one line if indent is empty.
type formatter struct {
	strings.Builder
	indent string
	depth  int
}

func (f *formatter) newline() {
	if f.indent != "" {
		f.WriteString("\n" + strings.Repeat(f.indent, f.depth))
	}
}

func (f *formatter) scenario(s *Scenario) {
	separator := "{"
	field := func(key, value string) {
		f.WriteString(separator)
		f.newline()
		f.WriteString(quote(key) + ": " + value)
		separator = ","
	}
	trace := func(key string, lines []string) {
		if lines != nil {
			field(key, quoteAll(lines))
		}
	}
	f.depth++
	if version := s.Version(); version > 1 {
		field("version", strconv.Itoa(version))
	}
	if s.Name != "" {
		field("name", quote(s.Name))
	}
	if s.About != "" {
		field("about", quote(s.About))
	}
	if s.fatal {
		field("fatal", "true")
	}
	field("main", "")
	f.ops(s.main)
	trace("expect", s.Expect)
	trace("expect_node10", s.ExpectNode10)
	trace("expect_libuv144", s.ExpectLibuv144)
	f.depth--
	f.newline()
	f.WriteString("}")
}

func (f *formatter) ops(list []*op) {
	f.WriteString("[")
	f.depth++
	for i, o := range list {
		if i > 0 {
			f.WriteString(",")
		}
		f.newline()
		f.op(o)
	}
	f.depth--
	if len(list) > 0 {
		f.newline()
	}
	f.WriteString("]")
}

func (f *formatter) op(o *op) {
	shape := shapes[o.name]
	field := func(key string, set bool, value string) {
		if set || shape.requires(key) {
			f.WriteString(`, "` + key + `": ` + value)
		}
	}
	list := func(key string, ops []*op) {
		if ops != nil || shape.requires(key) {
			field(key, true, "")
			f.ops(ops)
		}
	}
	f.WriteString(`{"op": ` + quote(o.name))
	field("id", o.id != "", quote(o.id))
	field("on", false, quote(o.on))
	field("of", false, quoteAll(o.of))
	field("text", false, quote(o.text))
	field("reason", o.reason != "", quote(o.reason))
	field("mode", false, quote(string(o.mode)))
	field("ms", o.ms != 0 && !o.sleeps, number(o.ms))
	field("repeat", o.repeat != 0, number(o.repeat))
	field("times", o.times != 0, strconv.Itoa(o.times))
	field("unref", o.unref, "true")
	field("chain", o.chain != 0, strconv.Itoa(o.chain))
	field("code", o.code != 0, strconv.Itoa(o.code))
	if o.showValue {
		field("value", true, "true")
	}
	field("context", o.showContext, "true")
	field("promise", o.promise != "", quote(o.promise))
	field("sleep", o.sleeps, number(o.ms))
	field("value", shape.oneOf != "" && o.promise == "" && !o.sleeps, quote(o.value))
	list("do", o.do)
	list("catch", o.catch)
	f.WriteString("}")
}

// quote returns a string literal of JSON, and so of JavaScript.
func quote(text string) string {
	literal, _ := json.Marshal(text) // a string cannot fail
	return string(literal)
}

func quoteAll(texts []string) string { return "[" + join(texts, quote) + "]" }

func join(elements []string, spell func(string) string) string {
	spelled := make([]string, len(elements))
	for i, element := range elements {
		spelled[i] = spell(element)
	}
	return strings.Join(spelled, ", ")
}

func number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

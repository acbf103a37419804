package looptest

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// MaxDepth is how deeply ops may nest.
const MaxDepth = 1000

// maxBusy bounds, in milliseconds, the one op that nothing can interrupt.
const maxBusy = 60_000

// A shape lists the fields that an op takes.
type shape struct{ required, optional, oneOf string }

var shapes = map[string]shape{
	"log":        {required: "text", optional: "value"},
	"tick":       {required: "do"},
	"microtask":  {required: "do"},
	"timeout":    {required: "ms do", optional: "id unref"},
	"interval":   {required: "ms times do", optional: "id unref"},
	"immediate":  {required: "do", optional: "id unref"},
	"clear":      {required: "id"},
	"refresh":    {required: "id"},
	"busy":       {required: "ms"},
	"io":         {required: "do"},
	"close":      {required: "do"},
	"beforeExit": {required: "do"},
	"exit":       {required: "do"},
	"throw":      {required: "reason"},
	"promise":    {required: "id", optional: "do"},
	"resolve":    {required: "id", oneOf: "value promise"},
	"reject":     {required: "id reason"},
	"then":       {required: "on", optional: "do catch id"},
	"finally":    {required: "on do", optional: "id"},
	"all":        {required: "id of"},
	"allSettled": {required: "id of"},
	"race":       {required: "id of"},
	"any":        {required: "id of"},
	"async":      {required: "do", optional: "id"},
	"await":      {oneOf: "promise value sleep", optional: "catch"},
	"return":     {oneOf: "value promise"},
}

// Parse reads the scenarios in the text of a file: one, or as in a .jsonl file
// several in a row. Its error is a [*MalformedError].
func Parse(file string, data []byte) (scenarios []*Scenario, err error) {
	if len(data) > MaxFileSize {
		return nil, malformed(Place{File: file}, "the file is larger than %d MiB", MaxFileSize>>20)
	}
	defer func() {
		switch value := recover().(type) {
		case nil:
		case *MalformedError:
			scenarios, err = nil, value
		default:
			panic(value)
		}
	}()
	r := newReader(file, data)
	if r.atEnd() {
		fail(r.place, "the file is empty")
	}
	for !r.atEnd() {
		scenarios = append(scenarios, r.scenario())
	}
	return scenarios, nil
}

func (r *reader) scenario() *Scenario {
	s := new(Scenario)
	s.Place, _ = r.object("a scenario", func(key string, place Place) {
		switch subject := strconv.Quote(key); key {
		case "name":
			s.Name = r.string(subject)
		case "about":
			s.About = r.string(subject)
		case "main":
			s.main = r.ops(subject, 1)
		case "expect":
			s.Expect = r.strings(subject)
		case "expect_node10":
			s.ExpectNode10 = r.strings(subject)
		default:
			fail(place, "unknown field %s; a scenario has name, about, main, expect and expect_node10", subject)
		}
	})
	if s.main == nil {
		fail(s.Place, `the scenario has no "main" list`)
	}
	checkProgram(s.main)
	return s
}

func (r *reader) ops(subject string, depth int) []*op {
	if depth > MaxDepth {
		fail(r.here(), "ops are nested more than %d deep", MaxDepth)
	}
	return array(r, subject, func() *op { return r.op(depth) })
}

func (r *reader) op(depth int) *op {
	o := new(op)
	var valueIsFlag bool
	var keys map[string]Place
	o.place, keys = r.object("an op", func(key string, place Place) {
		if key == "value" {
			valueIsFlag = r.value(o)
		} else {
			r.field(o, key, place, depth)
		}
	})
	checkShape(o, keys)
	if place, ok := keys["value"]; ok && valueIsFlag != (o.name == "log") {
		if valueIsFlag {
			fail(place, `"value" must be a string`)
		}
		fail(place, `"value" must be true or false in a log`)
	}
	if o.name == "busy" && o.ms > maxBusy {
		fail(keys["ms"], "busy takes at most %d ms", maxBusy)
	}
	return o
}

// value reads the one field whose type depends on the op.
func (r *reader) value(o *op) (isFlag bool) {
	token, place := r.token()
	switch value := token.(type) {
	case bool:
		o.showValue = value
		return true
	case string:
		o.value = value
	default:
		fail(place, `"value" must be a string, or true or false in a log`)
	}
	return false
}

func (r *reader) field(o *op, key string, place Place, depth int) {
	switch subject := strconv.Quote(key); key {
	case "op":
		o.name = r.string(subject)
		if _, known := shapes[o.name]; !known {
			fail(place, "unknown op %q", o.name)
		}
	case "id":
		o.id = r.id(subject)
	case "on":
		o.on = r.id(subject)
	case "promise":
		o.promise = r.id(subject)
	case "of":
		o.of = array(r, subject, func() string { return r.id(`an element of "of"`) })
	case "text":
		o.text = r.string(subject)
	case "reason":
		o.reason = r.string(subject)
	case "ms", "sleep":
		o.ms, _ = scalar[float64](r, subject, "a number")
		o.sleeps = key == "sleep"
	case "times":
		const what = "a whole number from 1 to 2147483647"
		times, at := scalar[float64](r, subject, what)
		if times < 1 || times > math.MaxInt32 || times != math.Trunc(times) {
			fail(at, "%s must be %s", subject, what)
		}
		o.times = int(times)
	case "unref":
		o.unref, _ = scalar[bool](r, subject, "true or false")
	case "do":
		o.do = r.ops(subject, depth+1)
	case "catch":
		o.catch = r.ops(subject, depth+1)
	default:
		fail(place, "unknown field %s", subject)
	}
}

func (r *reader) id(subject string) string {
	id, place := scalar[string](r, subject, "a string")
	if id == "" {
		fail(place, "%s must not be empty", subject)
	}
	return id
}

func checkShape(o *op, keys map[string]Place) {
	if o.name == "" {
		fail(o.place, `the op has no "op" field`)
	}
	shape := shapes[o.name]
	allowed := strings.Fields("op " + shape.required + " " + shape.optional + " " + shape.oneOf)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if !slices.Contains(allowed, key) {
			fail(keys[key], "%s has no field %q", o.name, key)
		}
	}
	absent := func(key string) bool { return keys[key] == Place{} }
	for key := range strings.FieldsSeq(shape.required) {
		if absent(key) {
			fail(o.place, "%s needs %q", o.name, key)
		}
	}
	choices := strings.Fields(shape.oneOf)
	if len(choices) > 0 && len(slices.DeleteFunc(slices.Clone(choices), absent)) != 1 {
		fail(o.place, "%s needs exactly one of: %s", o.name, strings.Join(choices, ", "))
	}
}

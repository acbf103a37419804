package looptest

import (
	"fmt"
	"math"
	"strconv"
)

// FormatVersion is the newest version of the file format. This package reads
// the earlier one too.
const FormatVersion = 2

// MaxDepth is how deeply ops may nest.
const MaxDepth = 1000

// maxExitCode keeps a scenario's codes apart from the statuses that mean
// something else to a [Command].
const maxExitCode = 63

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

// UnmarshalJSON is [Parse] for one scenario within other JSON, such as the report
// of "loopcheck fuzz --json".
func (s *Scenario) UnmarshalJSON(data []byte) error {
	scenarios, err := Parse("scenario", data)
	if err == nil {
		*s = *scenarios[0]
	}
	return err
}

func (r *reader) scenario() *Scenario {
	s, version := new(Scenario), 1
	s.Place, _ = r.object("a scenario", "an object; put several one after another, and not in a list", func(key string, place Place) {
		switch subject := strconv.Quote(key); key {
		case "version":
			version = r.version(subject)
		case "fatal":
			s.fatal = r.flag(subject)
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
		case "expect_libuv144":
			s.ExpectLibuv144 = r.strings(subject)
		default:
			fail(place, "unknown field %s; a scenario has version, name, about, fatal, main, expect, expect_node10 and expect_libuv144", subject)
		}
	})
	if s.main == nil {
		fail(s.Place, `the scenario has no "main" list`)
	}
	s.libuv = checkLevel(s.main)
	checkVersion(s, version)
	checkFatal(s)
	checkProgram(s.main)
	return s
}

func (r *reader) version(subject string) int {
	version, place := scalar[float64](r, subject, "a number")
	if version != 1 && version != FormatVersion {
		fail(place, "the scenario is in format version %v, and this program reads versions 1 and %d", version, FormatVersion)
	}
	return int(version)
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
	o.place, keys = r.object("an op", "an object", func(key string, place Place) {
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
	checkRanges(o, keys)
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
		o.times = int(r.whole(subject, 1, math.MaxInt32))
	case "repeat":
		o.repeat = r.whole(subject, 0, math.MaxInt32)
	case "mode":
		o.mode = RunMode(r.string(subject))
		if o.mode != RunDefault && o.mode != RunOnce && o.mode != RunNoWait {
			fail(place, "unknown mode %q; uv_run has default, once and nowait", o.mode)
		}
	case "unref":
		o.unref = r.flag(subject)
	case "context":
		o.showContext = r.flag(subject)
	case "chain":
		o.chain = int(r.whole(subject, 1, math.MaxInt32))
	case "code":
		o.code = int(r.whole(subject, 0, maxExitCode))
	case "do":
		o.do = r.ops(subject, depth+1)
	case "catch":
		o.catch = r.ops(subject, depth+1)
	default:
		fail(place, "unknown field %s", subject)
	}
}

func (r *reader) whole(subject string, least, most float64) float64 {
	what := fmt.Sprintf("a whole number from %.0f to %.0f", least, most)
	value, place := scalar[float64](r, subject, what)
	if value < least || value > most || value != math.Trunc(value) {
		fail(place, "%s must be %s", subject, what)
	}
	return value
}

func (r *reader) id(subject string) string {
	id, place := scalar[string](r, subject, "a string")
	if id == "" {
		fail(place, "%s must not be empty", subject)
	}
	return id
}

package looptest

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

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

// maxBusy is the longest busy wait, work or delay of a post, in milliseconds.
const maxBusy = 60_000

// checkRanges checks the numbers whose range depends on the op.
func checkRanges(o *op, keys map[string]Place) {
	if (o.name == "busy" || o.name == "work" || o.name == "post") && o.ms > maxBusy {
		fail(keys["ms"], "%s takes at most %d ms", o.name, maxBusy)
	}
	if place, ok := keys["reason"]; ok && o.name == "work" && o.reason == "" {
		fail(place, `"reason" must not be empty in work; leave it out for work that succeeds`)
	}
	if o.isLibuv() && (o.ms < 0 || o.ms != math.Trunc(o.ms)) {
		fail(keys["ms"], `"ms" must be a whole number, 0 or more, in %s`, o.name)
	}
}

func checkVersion(s *Scenario, version int) {
	const problem = `%s is new in format version 2; add "version": 2 to the scenario`
	if s.fatal && version < 2 {
		fail(s.Place, problem, `"fatal"`)
	}
	for _, o := range flatten(s.main) {
		switch {
		case o.version() <= version:
		case o.chain != 0:
			fail(o.place, problem, `"chain"`)
		case o.showContext:
			fail(o.place, problem, `"context"`)
		default:
			fail(o.place, problem, o.name)
		}
	}
}

func checkFatal(s *Scenario) {
	for _, o := range flatten(s.main) {
		if s.fatal && (o.listens() || o.isLibuv()) {
			fail(o.place, `%s has no place in a "fatal" scenario, which is at Node's level and listens for no errors`, o.name)
		}
	}
}

// checkProgram finds the mistakes that no single op shows: ops in the wrong
// list, and ids that nothing defines.
func checkProgram(main []*op) {
	walk(main, nil, checkPlacement)
	defined, handles := definitions(main), map[string]idKind{}
	for _, o := range flatten(main) {
		if o.makes(handleID) {
			handles[o.id] = cmp.Or(handles[o.id], o.handleKind())
			if handles[o.id] != o.handleKind() {
				fail(o.place, "id %q is taken by an earlier %s", o.id, handles[o.id])
			}
		}
		for _, ref := range o.uses() {
			if !defined[ref] {
				fail(o.place, "unknown id %q: no %s has it", ref.id, ref.kind)
			}
		}
	}
}

// checkLevel reports whether a program is at libuv's level. None has both.
func checkLevel(main []*op) (libuv bool) {
	var first *op
	for _, o := range flatten(main) {
		ofBothLevels := o.name == "log" && !o.showContext || slices.Contains([]string{"busy", "repeat", "mark", "elapsed"}, o.name)
		if ofBothLevels {
			continue
		}
		first = cmp.Or(first, o)
		if first.isLibuv() != o.isLibuv() {
			fail(o.place, "%s cannot share a scenario with %s: one is Node's, and the other libuv's", o.name, first.name)
		}
	}
	return first != nil && first.isLibuv()
}

func checkPlacement(o, parent *op) {
	within := ""
	if parent != nil {
		within = parent.name
	}
	switch {
	case o.name == "await" && within != "async":
		fail(o.place, `await belongs directly in the "do" of an async`)
	case o.name == "return" && within != "async" && within != "then" && within != "finally":
		fail(o.place, "return belongs directly in a then, a finally or an async")
	case o.name == "uv_run" && parent != nil:
		fail(o.place, `uv_run belongs directly in "main"`)
	}
}

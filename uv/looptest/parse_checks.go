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

// maxBusy is the longest busy wait, in milliseconds.
const maxBusy = 60_000

// checkRanges checks the numbers whose range depends on the op.
func checkRanges(o *op, keys map[string]Place) {
	if o.name == "busy" && o.ms > maxBusy {
		fail(keys["ms"], "busy takes at most %d ms", maxBusy)
	}
	if o.isLibuv() && (o.ms < 0 || o.ms != math.Trunc(o.ms)) {
		fail(keys["ms"], `"ms" must be a whole number, 0 or more, in %s`, o.name)
	}
}

// checkProgram finds the mistakes that no single op shows: ops in the wrong
// list, and ids that nothing defines.
func checkProgram(main []*op) {
	walk(main, nil, checkPlacement)
	defined, handles := definitions(main), map[string]idKind{}
	for _, o := range flatten(main) {
		if o.makes(handleID) {
			if handles[o.id] = cmp.Or(handles[o.id], o.handleKind()); handles[o.id] != o.handleKind() {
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
		if o.name == "log" || o.name == "busy" {
			continue
		}
		if first = cmp.Or(first, o); first.isLibuv() != o.isLibuv() {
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

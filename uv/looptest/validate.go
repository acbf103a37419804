package looptest

import (
	"cmp"
	"slices"
	"strings"
)

// An idKind is what an id must name for an op to use it.
type idKind string

const (
	scheduledID idKind = "timer or immediate"
	timerID     idKind = "timeout or interval"
	promiseID   idKind = "promise"
	resolverID  idKind = `"promise" op`
	handleID    idKind = "handle"
)

type reference struct {
	kind idKind
	id   string
}

// checkProgram finds the mistakes that no single op shows: ops in the wrong
// list, and ids that nothing defines.
func checkProgram(main []*op) {
	walk(main, nil, checkPlacement)
	defined, handles := definitions(main), map[string]idKind{}
	walk(main, nil, func(o, _ *op) {
		if slices.Contains(o.defines(), handleID) {
			if handles[o.id] = cmp.Or(handles[o.id], o.handleKind()); handles[o.id] != o.handleKind() {
				fail(o.place, "id %q is taken by an earlier %s", o.id, handles[o.id])
			}
		}
		for _, ref := range o.uses() {
			if !defined[ref] {
				fail(o.place, "unknown id %q: no %s has it", ref.id, ref.kind)
			}
		}
	})
}

// checkLevel reports whether a program is at libuv's level. None has both.
func checkLevel(main []*op) (libuv bool) {
	var first *op
	walk(main, nil, func(o, _ *op) {
		if o.name == "log" || o.name == "busy" {
			return
		}
		if first = cmp.Or(first, o); first.isLibuv() != o.isLibuv() {
			fail(o.place, "%s cannot share a scenario with %s: one is Node's, and the other libuv's", o.name, first.name)
		}
	})
	return first != nil && first.isLibuv()
}

func definitions(main []*op) map[reference]bool {
	defined := map[reference]bool{}
	walk(main, nil, func(o, _ *op) {
		for _, kind := range o.defines() {
			defined[reference{kind, o.id}] = true
		}
	})
	return defined
}

func walk(list []*op, parent *op, visit func(o, parent *op)) {
	for _, o := range list {
		visit(o, parent)
		walk(o.do, o, visit)
		walk(o.catch, o, visit)
	}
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

func (o *op) isLibuv() bool { return strings.HasPrefix(o.name, "uv_") }

// handleKind is the kind of handle that a libuv op's name asks for.
func (o *op) handleKind() idKind {
	if kind, _, typed := strings.Cut(strings.TrimPrefix(o.name, "uv_"), "_"); typed {
		return idKind(kind + " handle")
	}
	return handleID
}

// rejects reports whether an op is certain to throw, or to reject a promise.
func (o *op) rejects() bool {
	return o.name == "throw" || o.name == "reject" ||
		o.name == "any" && len(o.of) == 0 || o.name == "resolve" && o.promise == o.id
}

func (o *op) defines() []idKind {
	switch o.name {
	case "timeout", "interval":
		return []idKind{scheduledID, timerID}
	case "immediate":
		return []idKind{scheduledID}
	case "promise":
		return []idKind{promiseID, resolverID}
	case "then", "finally", "async", "all", "allSettled", "race", "any":
		return []idKind{promiseID}
	case "uv_timer_start", "uv_idle_start", "uv_prepare_start", "uv_check_start", "uv_async_init":
		return []idKind{handleID, o.handleKind()}
	}
	return nil
}

func (o *op) uses() []reference {
	refs := []reference{{promiseID, o.on}, {promiseID, o.promise}}
	for _, id := range o.of {
		refs = append(refs, reference{promiseID, id})
	}
	switch o.name {
	case "clear":
		refs = append(refs, reference{scheduledID, o.id})
	case "refresh":
		refs = append(refs, reference{timerID, o.id})
	case "resolve", "reject":
		refs = append(refs, reference{resolverID, o.id})
	}
	if o.isLibuv() && o.defines() == nil {
		refs = append(refs, reference{o.handleKind(), o.id})
	}
	return slices.DeleteFunc(refs, func(ref reference) bool { return ref.id == "" })
}

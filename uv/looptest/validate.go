package looptest

// An idKind is what an id must name for an op to use it.
type idKind string

const (
	scheduledID idKind = "timer or immediate"
	timerID     idKind = "timeout or interval"
	promiseID   idKind = "promise"
	resolverID  idKind = `"promise" op`
)

type reference struct {
	kind idKind
	id   string
}

// checkProgram finds the mistakes that no single op shows: ops in the wrong
// list, and ids that nothing defines.
func checkProgram(main []*op) {
	defined := map[reference]bool{}
	walk(main, nil, func(o, parent *op) {
		checkPlacement(o, parent)
		for _, kind := range o.defines() {
			defined[reference{kind, o.id}] = true
		}
	})
	walk(main, nil, func(o, _ *op) {
		for _, ref := range o.uses() {
			if ref.id != "" && !defined[ref] {
				fail(o.place, "unknown id %q: no %s has it", ref.id, ref.kind)
			}
		}
	})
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
	}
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
	return refs
}

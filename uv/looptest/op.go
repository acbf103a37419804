package looptest

import (
	"slices"
	"strings"
)

// An op is one step of a scenario. Its fields are those of the file.
type op struct {
	name  string
	place Place

	id, on, promise string
	of              []string
	text, value     string
	reason          string
	ms              float64 // also an await's sleep
	repeat          float64
	times, chain    int
	code            int
	mode            RunMode
	sleeps          bool
	showValue       bool
	showContext     bool
	unref           bool
	do, catch       []*op // nil if absent
}

// An idKind is what an id must name for an op to use it.
type idKind string

const (
	scheduledID idKind = "timer or immediate"
	timerID     idKind = "timeout or interval"
	promiseID   idKind = "promise"
	resolverID  idKind = `"promise" op`
	markID      idKind = "mark"
	handleID    idKind = "handle"
)

type reference struct {
	kind idKind
	id   string
}

func (o *op) isLibuv() bool { return strings.HasPrefix(o.name, "uv_") }

// version is the first version of the format that has the op and its fields.
func (o *op) version() int {
	if o.chain != 0 || o.showContext {
		return 2
	}
	return max(shapes[o.name].since, 1)
}

// listens reports whether an op's list waits for the report of an error.
func (o *op) listens() bool {
	return o.name == "uncaughtException" || o.name == "unhandledRejection" || o.name == "rejectionHandled"
}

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

// defines returns the kinds of id that an op binds.
func (o *op) defines() []idKind {
	switch o.name {
	case "timeout", "interval":
		return []idKind{scheduledID, timerID}
	case "immediate":
		return []idKind{scheduledID}
	case "mark":
		return []idKind{markID}
	case "promise":
		return []idKind{promiseID, resolverID}
	case "then", "finally", "async", "all", "allSettled", "race", "any":
		return []idKind{promiseID}
	case "uv_timer_start", "uv_idle_start", "uv_prepare_start", "uv_check_start", "uv_async_init":
		return []idKind{handleID, o.handleKind()}
	}
	return nil
}

func (o *op) makes(kind idKind) bool { return slices.Contains(o.defines(), kind) }

// uses returns the ids that an op needs to be bound.
func (o *op) uses() []reference {
	refs := []reference{{promiseID, o.on}, {promiseID, o.promise}}
	for _, id := range o.of {
		refs = append(refs, reference{promiseID, id})
	}
	switch o.name {
	case "elapsed":
		refs = append(refs, reference{markID, o.id})
	case "clear", "ref", "unref", "hasRef":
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

func definitions(main []*op) map[reference]bool {
	defined := map[reference]bool{}
	for _, o := range flatten(main) {
		for _, kind := range o.defines() {
			defined[reference{kind, o.id}] = true
		}
	}
	return defined
}

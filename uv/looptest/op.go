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

// A shape lists the fields that an op takes.
type shape struct {
	required, optional, oneOf string
	since                     int // the version of the format that added the op, if not the first
}

func (s shape) requires(key string) bool { return slices.Contains(strings.Fields(s.required), key) }

var shapes = map[string]shape{
	"log":        {required: "text", optional: "value context"},
	"tick":       {required: "do", optional: "chain"},
	"microtask":  {required: "do", optional: "chain"},
	"timeout":    {required: "ms do", optional: "id unref chain"},
	"interval":   {required: "ms times do", optional: "id unref"},
	"immediate":  {required: "do", optional: "id unref chain"},
	"clear":      {required: "id"},
	"refresh":    {required: "id"},
	"busy":       {required: "ms"},
	"io":         {required: "do", optional: "chain"},
	"close":      {required: "do", optional: "chain"},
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

	"mark":               {required: "id", since: 2},
	"elapsed":            {required: "id ms text", since: 2},
	"repeat":             {required: "times do", since: 2},
	"work":               {required: "do", optional: "ms reason", since: 2},
	"post":               {required: "do", optional: "ms", since: 2},
	"stop":               {optional: "code", since: 2},
	"exitCode":           {required: "code", since: 2},
	"ref":                {required: "id", since: 2},
	"unref":              {required: "id", since: 2},
	"hasRef":             {required: "id text", since: 2},
	"uncaughtException":  {required: "do", since: 2},
	"unhandledRejection": {required: "do", since: 2},
	"rejectionHandled":   {required: "do", since: 2},
	"context":            {required: "value do", since: 2},

	"uv_run":              {required: "mode"},
	"uv_stop":             {},
	"uv_update_time":      {},
	"uv_timer_start":      {required: "id ms do", optional: "repeat times"},
	"uv_timer_stop":       {required: "id"},
	"uv_timer_again":      {required: "id"},
	"uv_timer_set_repeat": {required: "id repeat"},
	"uv_idle_start":       {required: "id do", optional: "times"},
	"uv_idle_stop":        {required: "id"},
	"uv_prepare_start":    {required: "id do", optional: "times"},
	"uv_prepare_stop":     {required: "id"},
	"uv_check_start":      {required: "id do", optional: "times"},
	"uv_check_stop":       {required: "id"},
	"uv_async_init":       {required: "id do"},
	"uv_async_send":       {required: "id"},
	"uv_ref":              {required: "id"},
	"uv_unref":            {required: "id"},
	"uv_close":            {required: "id", optional: "do"},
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

func walk(list []*op, parent *op, visit func(o, parent *op)) {
	for _, o := range list {
		visit(o, parent)
		walk(o.do, o, visit)
		walk(o.catch, o, visit)
	}
}

// contains reports whether any op of a program, however deep, passes a test.
func contains(list []*op, test func(*op) bool) bool {
	return slices.ContainsFunc(list, func(o *op) bool { return test(o) || contains(o.do, test) || contains(o.catch, test) })
}

// flatten lists the ops of a program, each before those that it holds.
func flatten(main []*op) (all []*op) {
	walk(main, nil, func(o, _ *op) { all = append(all, o) })
	return all
}

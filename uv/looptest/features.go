package looptest

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// A Feature is a part of Node's loop that random scenarios can do without.
// [Features] lists them.
type Feature string

// Features returns the features in order of name: async, close, combinator,
// exit, immediate, interval, io, microtask, promise, refresh, throw, tick,
// timeout and unref.
func Features() []Feature { return slices.Sorted(maps.Keys(probes)) }

// probes has, for each feature, ops that any loop with it runs to their end.
var probes = map[Feature]string{
	"async":      `{"op": "async", "do": [{"op": "await", "value": "v"}]}`,
	"close":      `{"op": "close", "do": []}`,
	"combinator": `{"op": "all", "id": "all", "of": []}`,
	"exit":       `{"op": "exit", "do": []}, {"op": "beforeExit", "do": []}`,
	"immediate":  `{"op": "immediate", "do": []}`,
	"interval":   `{"op": "interval", "ms": 1, "times": 1, "do": []}`,
	"io":         `{"op": "io", "do": []}`,
	"microtask":  `{"op": "microtask", "do": []}`,
	"promise":    `{"op": "promise", "id": "p"}`,
	"refresh":    `{"op": "timeout", "id": "t", "ms": 1, "do": []}, {"op": "refresh", "id": "t"}`,
	"throw":      `{"op": "timeout", "ms": 1, "do": [{"op": "throw", "reason": "probe"}]}`,
	"tick":       `{"op": "tick", "do": []}`,
	"timeout":    `{"op": "timeout", "ms": 1, "do": []}`,
	"unref":      `{"op": "timeout", "ms": 1, "unref": true, "do": []}`,
}

// lacks returns the features that a subject calls unsupported.
func (c config) lacks(ctx context.Context, subject Subject) (lacking []Feature) {
	supports := func(features ...Feature) bool {
		var ops []string
		for _, feature := range features {
			ops = append(ops, probes[feature])
		}
		probe := mustParse("probe", []byte(`{"main": [`+strings.Join(ops, ",")+`]}`))[0]
		return !c.observe(ctx, subject, probe, spareTrace).unsupported()
	}
	if supports(Features()...) {
		return nil
	}
	return slices.DeleteFunc(Features(), func(feature Feature) bool { return supports(feature) })
}

// usesAny reports whether a program has one of the features.
func usesAny(main []*op, features []Feature) bool {
	has := func(feature Feature) bool { return slices.Contains(features, feature) }
	return slices.ContainsFunc(flatten(main), func(o *op) bool {
		return has(Feature(o.name)) || o.unref && has("unref") ||
			(o.name == "interval" || o.sleeps) && has("timeout") || o.name == "beforeExit" && has("exit") ||
			o.rejects() && has("throw") || combinators[o.name] != nil && has("combinator") ||
			o.makes(promiseID) && has("promise")
	})
}

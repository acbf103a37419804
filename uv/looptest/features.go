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
// context, elapsed, exit, immediate, interval, io, listener, microtask, post,
// promise, ref, refresh, repeat, stop, throw, tick, timeout, unref and work.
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

	"context":  `{"op": "context", "value": "v", "do": []}`,
	"elapsed":  `{"op": "mark", "id": "m"}`,
	"listener": `{"op": "rejectionHandled", "do": []}`,
	"post":     `{"op": "post", "do": []}`,
	"ref":      `{"op": "timeout", "id": "t", "ms": 1, "do": []}, {"op": "ref", "id": "t"}`,
	"repeat":   `{"op": "repeat", "times": 1, "do": []}`,
	"stop":     `{"op": "exitCode", "code": 0}`,
	"work":     `{"op": "work", "do": []}`,
}

var version2Features = []Feature{"context", "elapsed", "listener", "post", "ref", "repeat", "stop", "work"}

// missingFeatures returns those of some features that a subject calls unsupported.
func (c config) missingFeatures(ctx context.Context, subject Subject, features []Feature) []Feature {
	supports := func(features ...Feature) bool {
		var ops []string
		for _, feature := range features {
			ops = append(ops, probes[feature])
		}
		probe := mustParse("probe", []byte(`{"version": 2, "main": [`+strings.Join(ops, ",")+`]}`))[0]
		return !c.observe(ctx, subject, probe, extraTraceBytes).unsupported()
	}
	if supports(features...) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(features), func(feature Feature) bool { return supports(feature) })
}

// opFeatures has the ops that belong to a feature of another name.
var opFeatures = map[string]Feature{
	"beforeExit": "exit", "interval": "timeout", "mark": "elapsed", "hasRef": "ref", "unref": "ref", "exitCode": "stop",
	"all": "combinator", "allSettled": "combinator", "race": "combinator", "any": "combinator",
	"uncaughtException": "listener", "unhandledRejection": "listener", "rejectionHandled": "listener",
}

// usesAny reports whether the scenario has one of the features.
func (s *Scenario) usesAny(features []Feature) bool {
	has := func(feature Feature) bool { return slices.Contains(features, feature) }
	return s.fatal && has("stop") || contains(s.main, func(o *op) bool {
		return has(Feature(o.name)) || has(opFeatures[o.name]) || o.unref && has("unref") || o.sleeps && has("timeout") ||
			o.rejects() && has("throw") || o.makes(promiseID) && has("promise") ||
			o.chain != 0 && has("repeat") || o.showContext && has("context")
	})
}

package looptest

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// A shape lists the fields that an op takes.
type shape struct{ required, optional, oneOf string }

func (s shape) requires(key string) bool { return slices.Contains(strings.Fields(s.required), key) }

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

// checkRanges checks the numbers whose range depends on the op.
func checkRanges(o *op, keys map[string]Place) {
	if o.name == "busy" && o.ms > maxBusy {
		fail(keys["ms"], "busy takes at most %d ms", maxBusy)
	}
	if o.isLibuv() && (o.ms < 0 || o.ms != math.Trunc(o.ms)) {
		fail(keys["ms"], `"ms" must be a whole number, 0 or more, in %s`, o.name)
	}
}

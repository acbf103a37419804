package looptest

import (
	"slices"
	"strings"
)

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

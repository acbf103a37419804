package looptest_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/go-libuv/libuv/uv/looptest"
)

// fifo is a loop with timeouts alone, which it runs in the order they were set.
type fifo struct{ queue []*timeout }

type timeout struct{ fn func() }

func (t *timeout) Stop() (pending bool) {
	pending, t.fn = t.fn != nil, nil
	return pending
}

func (l *fifo) SetTimeout(_ time.Duration, fn func()) looptest.Scheduled {
	l.queue = append(l.queue, &timeout{fn})
	return l.queue[len(l.queue)-1]
}

func runFIFO(_ context.Context, main func(looptest.Loop)) error {
	loop := new(fifo)
	main(loop)
	for i := 0; i < len(loop.queue); i++ {
		if fn := loop.queue[i].fn; fn != nil {
			fn()
		}
	}
	return nil
}

const sample = `{"version": 1, "main": [
  {"op": "timeout", "ms": 1, "do": [{"op": "log", "text": "später"}]},
  {"op": "log", "text": "now"}
]}`

func ExampleScenario_Trace() {
	scenarios, err := looptest.Parse("sample.json", []byte(sample))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(scenarios[0].Trace(context.Background(), runFIFO))
	// Output: [now später] <nil>
}

func trace(t *testing.T, text string) ([]string, error) {
	scenarios, err := looptest.Parse("s.json", []byte(text))
	if err != nil {
		return nil, err
	}
	return scenarios[0].Trace(t.Context(), runFIFO)
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	require.NoError(t, err)
	for _, text := range []string{"\ufeff" + sample, strings.ReplaceAll(sample, "\n", "\r\n"), "\n\n" + sample + "\n\n", utf16} {
		got, err := trace(t, text)
		require.NoError(t, err)
		assert.Equal(t, []string{"now", "später"}, got)
	}
}

func TestMalformedScenariosNameThePlace(t *testing.T) {
	main := func(ops string) string { return "{\"main\": [\n" + ops + "\n]}" }
	const idle = `{"op": "uv_idle_start", "id": "h", "do": []},` + "\n"
	deep := strings.Repeat(`{"op":"tick","do":[`, looptest.MaxDepth)
	for _, c := range [][2]string{
		{" \n", `2:1: the file is empty`},
		{`[]`, `1:1: a scenario must be an object`},
		{`[{"main": []}]`, `1:1: a scenario must be an object; put several one after another`},
		{`{}`, `1:1: the scenario has no "main" list`},
		{`{"main": null}`, `1:10: "main" must be a list`},
		{`{"main": [], "expected": []}`, `1:14: unknown field "expected"`},
		{`{"main": [], "expect": [1]}`, `1:25: an element of "expect" must be a string`},
		{`{"main": [], "main": []}`, `1:14: "main" appears twice`},
		{`{"main": [`, `1:11: invalid JSON: the file ends too soon`},
		{`{"main": []} x`, `1:14: invalid JSON`},
		{"{\"name\": \"caf\xe9\"}", `1:14: the text is not UTF-8`},
		{`{“main”: []}`, `1:2: invalid JSON: unexpected U+201C`},
		{main(`{"op": "log", "text": "é"},`), `3:1: invalid JSON: remove the comma before ']'`},
		{`{"main": [], }`, `1:14: invalid JSON: remove the comma before '}'`},
		{main(`{"op": "busy", "ms": 1e999}`), `2:22: invalid JSON: the number is too large`},
		{main(`// later`), `2:1: invalid JSON: comments are not allowed`},
		{"# mine\n" + sample, `1:1: invalid JSON: comments are not allowed`},
		{main(`{"text": "é", "op": "logg"}`), `2:15: unknown op "logg"`},
		{main(`{"text": "a"}`), `2:1: the op has no "op" field`},
		{main(`{"op": "log", "txt": "a"}`), `2:15: unknown field "txt"`},
		{main(`{"op": "log", "text": "a", "ms": 1}`), `2:28: log has no field "ms"`},
		{main(`{"op": "log", "text": "a", "value": "b"}`), `2:28: "value" must be true or false in a log`},
		{main(`{"op": "timeout", "do": []}`), `2:1: timeout needs "ms"`},
		{main(`{"op": "busy", "ms": "1"}`), `2:22: "ms" must be a number`},
		{main(`{"op": "busy", "ms": 1e9}`), `2:16: busy takes at most 60000 ms`},
		{main(`{"op": "interval", "times": 0}`), `2:29: "times" must be a whole number`},
		{main(`{"op": "resolve", "id": "p"}`), `2:1: resolve needs exactly one of: value, promise`},
		{main(`{"op": "clear", "id": ""}`), `2:23: "id" must not be empty`},
		{main(`{"op": "await", "value": "v"}`), `2:1: await belongs directly`},
		{main(`{"op": "return", "value": "v"}`), `2:1: return belongs directly`},
		{main(`{"op": "then", "on": "p"}`), `2:1: unknown id "p": no promise has it`},
		{main(`{"op": "immediate", "id": "i", "do": [{"op": "refresh", "id": "i"}]}`), `2:39: unknown id "i": no timeout or interval`},
		{main(`{"op": "clear", "id": "t"}, {"op": "timeout", "id": "t", "ms": 1, "do": []}`), `2:1: id "t" is used before its op has run`},
		{`{"version": 3, "steps": []}`, `1:13: the scenario is in format version 3, and this program reads versions 1 and 2`},
		{main(`{"op": "uv_run", "mode": "forever"}`), `2:18: unknown mode "forever"`},
		{main(`{"op": "uv_stop"}, {"op": "tick", "do": []}`), `2:20: tick cannot share a scenario with uv_stop`},
		{main(`{"op": "uv_ref", "id": "h"}`), `2:1: unknown id "h": no handle has it`},
		{main(idle + `{"op": "uv_timer_stop", "id": "h"}`), `3:1: unknown id "h": no timer handle has it`},
		{main(idle + `{"op": "uv_check_start", "id": "h", "do": []}`), `3:1: id "h" is taken by an earlier idle handle`},
		{main(idle + `{"op": "uv_close", "id": "h", "do": [{"op": "uv_run", "mode": "once"}]}`), `3:38: uv_run belongs directly in "main"`},
		{main(`{"op": "uv_timer_start", "id": "h", "ms": 0.5, "do": []}`), `2:37: "ms" must be a whole number`},
		{main(`{"op": "uv_timer_set_repeat", "repeat": -1}`), `2:41: "repeat" must be a whole number from 0`},
		{main(`{"op": "stop"}`), `2:1: stop is new in format version 2; add "version": 2`},
		{main(`{"op": "tick", "chain": 2, "do": []}`), `2:1: "chain" is new in format version 2`},
		{main(`{"op": "stop", "code": 77}`), `2:24: "code" must be a whole number from 0 to 63`},
		{`{"version": 2, "fatal": true, "main": [{"op": "uncaughtException", "do": []}]}`, `1:40: uncaughtException has no place in a "fatal" scenario`},
		{main(deep), `2:19000: ops are nested more than 1000 deep`},
	} {
		_, err := trace(t, c[0])
		assert.ErrorContains(t, err, "s.json:"+c[1])
		assert.ErrorAs(t, err, new(*looptest.MalformedError))
	}
	_, err := looptest.Parse("s.json", make([]byte, looptest.MaxFileSize+1))
	assert.EqualError(t, err, "s.json: the file is larger than 64 MiB")
}

func TestBlankLinesAfterManyScenariosAreReadOnce(t *testing.T) {
	const count = 20_000 // which takes a minute if each scenario looked at them again
	assert.Len(t, parse(t, strings.Repeat(`{"main":[]}`, count)+strings.Repeat("\n", 4<<20)), count)
}

func TestPackageJSONReadsAScenario(t *testing.T) {
	var report struct{ Scenario *looptest.Scenario }
	require.NoError(t, json.Unmarshal([]byte(`{"scenario": `+sample+`}`), &report))
	assert.Equal(t, parse(t, sample)[0].JSON(), report.Scenario.JSON())
	assert.ErrorAs(t, json.Unmarshal([]byte(`{"scenario": {}}`), &report), new(*looptest.MalformedError))
}

func TestAMissingFeatureIsUnsupported(t *testing.T) {
	got, err := trace(t, `{"main": [{"op": "tick", "do": []}, {"op": "log", "text": "never"}]}`)
	assert.ErrorIs(t, err, errors.ErrUnsupported)
	assert.ErrorContains(t, err, "s.json:1:11: tick needs looptest.Ticks")
	assert.Empty(t, got)
}

func TestLoadReadsAFolderTree(t *testing.T) {
	dir := t.TempDir()
	_, err := looptest.Load(dir)
	assert.ErrorContains(t, err, "no .json or .jsonl file")

	require.NoError(t, os.Mkdir(filepath.Join(dir, "more"), 0o700))
	for name, text := range map[string]string{
		"a.json": sample, "more/b.JSONL": "{\"main\":[]}\r\n\r\n{\"main\":[]}", "._a.json": "junk", "notes.txt": "junk",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	scenarios, err := looptest.Load(dir)
	require.NoError(t, err)
	require.Len(t, scenarios, 3)
	assert.Equal(t, looptest.Place{File: filepath.Join(dir, "more", "b.JSONL"), Line: 3, Column: 1}, scenarios[2].Place)
}

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv/looptest"
)

// The test binary is also the program that the tests compare with.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "run" {
		main()
	}
	os.Exit(m.Run())
}

func TestFuzzPrintsAShrunkDifferenceAsJSON(t *testing.T) {
	if testing.Short() {
		t.Skip("starts many processes")
	}
	testkit.NoLeaks(t)
	fuzz := func(mode string) (status int, stdout string) {
		var output, stderr strings.Builder
		against := `"` + testkit.Executable() + `" run --mode ` + mode
		args := []string{"fuzz", "--json", "--against", against, "--seed", "4", "--count", "5", "--without", "promise, throw"}
		return execute(t.Context(), args, &output, &stderr), output.String()
	}
	status, output := fuzz("node")
	assert.Equal(t, statusAgreed, status)
	assert.JSONEq(t, `{"passed": 5, "failed": 0, "unsupported": 0, "skipped": 0, "without": ["promise", "throw"], "results": []}`, output)

	status, output = fuzz("browser")
	assert.Equal(t, statusDiffered, status)
	var report struct {
		Results []struct {
			Rule, JavaScript string
			Want, Got        []string
			Scenario         json.RawMessage
		}
	}
	require.NoError(t, json.Unmarshal([]byte(output), &report))
	require.Len(t, report.Results, 1)
	failure := report.Results[0]
	assert.Contains(t, failure.Rule, "tick")
	assert.Contains(t, failure.JavaScript, "process.nextTick(")
	assert.NotEqual(t, failure.Want, failure.Got)
	shrunk := testkit.Must(looptest.Parse("shrunk.json", failure.Scenario))[0]
	assert.LessOrEqual(t, shrunk.Ops(), 8)
	assert.Equal(t, failure.Want, shrunk.Expect)
}

func TestCheckingAgainstAnotherProgram(t *testing.T) {
	var output, stderr strings.Builder
	args := []string{"check", "--against", `"` + testkit.Executable() + `" run`, "../../uv/looptest/cases/tick-from-tick.json"}
	assert.Equal(t, statusAgreed, execute(t.Context(), args, &output, &stderr), &stderr)
	assert.Equal(t, "1 passed, 0 failed\n", output.String())
}

func TestOnlyLongRunsShowProgress(t *testing.T) {
	var stderr strings.Builder
	looptest.PrintProgress(&stderr, time.Hour)(looptest.Progress{Done: 1, Total: 9})
	looptest.PrintProgress(&stderr, 0)(looptest.Progress{Done: 2, Total: 9})
	looptest.PrintProgress(&stderr, 0)(looptest.Progress{Shrinking: true, Ops: 7})
	assert.Regexp(t, `^\w+: 2 of 9 scenarios\n\w+: shrinking a difference, down to 7 ops\n$`, stderr.String())
}

// progressLines are what any run may print on a slow machine.
var progressLines = regexp.MustCompile(`(?m)^\w+: \d+ of \d+ scenarios\n`)

func TestCommandLine(t *testing.T) {
	testkit.SkipOnWindows(t, "the programs that it compares with, which are shell scripts, cannot run")
	testkit.NoLeaks(t)
	cases := testkit.Must(filepath.Abs("../../uv/looptest/cases"))
	t.Chdir(t.TempDir())
	require.NoError(t, os.Symlink(cases, "cases"))
	const logs = `"main": [{"op": "log", "text": "a"}]`
	for name, text := range map[string]string{
		"differ.jsonl": `{"expect": ["b"], ` + logs + "}\n" + `{"expect": [], ` + logs + "}\n" + `{"expect": ["a", "b"], ` + logs + "}",
		"bare.json":    "{" + logs + "}",
		"bad.json":     `{"main": [{"op": "nap"}]}`,
		"early.json":   `{"expect": [], "main": [{"op": "clear", "id": "i"}, {"op": "immediate", "id": "i", "do": []}]}`,
		"closed.json":  `{"main": [{"op": "uv_async_init", "id": "a", "do": []}, {"op": "uv_close", "id": "a"}, {"op": "uv_ref", "id": "a"}]}`,
		"waits.json":   `{"main": [{"op": "uv_async_init", "id": "a", "do": []}, {"op": "uv_run", "mode": "default"}]}`,
		"expects.json": `{"expect": ["a"], ` + logs + "}",
		"two.json":     `{"version": 2, "expect": [], "main": [{"op": "stop"}]}`,
		"right":        "#!/bin/sh\ngrep -q '\"text\": \"a\"' \"$1\" && printf 'a\\r\\n'",
		"crashes":      "#!/bin/sh\necho a; echo oops >&2; exit 3",
		"lacks":        "#!/bin/sh\necho no logs >&2; exit 77",
		"hangs":        "#!/bin/sh\nsleep 60",
		"endless.json": `{"expect": [], "main": [{"op": "timeout", "ms": 60000, "do": []}]}`,
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o700))
	}
	for _, c := range []struct {
		args           string
		status         int
		stdout, stderr string
	}{
		{"run cases/tick-promise-timeout.json", 0, "^tick\npromise\ntimeout\n$", "^$"},
		{"run --mode browser cases/tick-promise-timeout.json", 0, "^promise\ntick\ntimeout\n$", "^$"},
		{"run cases/checkpoint-between-timers.json --mode=node10", 0, "^timer a\ntimer b\n", "^$"},
		{"check cases", 0, `^\d+ passed, 0 failed\n$`, ""},
		{"check --mode node10 cases", 0, `^\d+ passed, 0 failed, \d+ skipped`, ""},
		{"check differ.jsonl", 1, `(?s)differ.jsonl:1:1\n  line 1: got "a", want "b".*` +
			`got "a", want the end.*line 2: got the end of the trace, want "b"\n.*0 passed, 3 failed`, "^$"},
		{"check --timeout 20ms endless.json", 1, "no end within 20ms", "^$"},
		{"run --timeout 20ms endless.json", 1, "^$", "endless.json:1:1: the scenario did not end within 20ms"},
		{"run --explain cases/phase-order.json", 0, `^iteration +phase +queue +line\n +\d+  poll +request +poll\n +\d+  poll +tick +tick\n` +
			`.*microtask\n +\d+  check +immediate +check\n +\d+  close +handle +close\n +\d+  timers +timer +timers\n`, "^$"},
		{"run --explain waits.json", 2, "^$", "at Node's level"},
		{"run --timeout 20ms waits.json", 1, "^$", "did not end within 20ms"},
		{"run closed.json", 2, "^$", `closed.json:1:88: handle "a" is used after uv_close`},
		{"check early.json", 2, "^$", `early.json:1:25: id "i" is used before`},
		{"check --cases libuv", 0, `^\d+ passed, 0 failed\n$`, ""},
		{"check --cases deno", 2, "^$", "node and libuv"},
		{"check --against ./right expects.json", 0, "^1 passed, 0 failed\n$", ""},
		{"check --against ./crashes expects.json", 1, "line 2: got exit status 3: oops", ""},
		{"check --against ./lacks expects.json", 2, "UNSUPPORTED expects.json:1:1: .*no logs", "supports none"},
		{"check --against ./crashes two.json", 2, "UNSUPPORTED .*does not read format version 2", "supports none"},
		{"fuzz --against ./right --jobs 0", 2, "^$", "jobs must be whole and above zero"},
		{"check --against ./hangs --timeout 50ms expects.json", 1, "no end within 50ms", ""},
		{"check --against yes expects.json", 1, "the trace does not end", ""},
		{"check --against ./absent expects.json", 2, "^$", "cannot run the program: .*absent"},
		{"check --against= expects.json", 2, "^$", "the command is empty"},
		{"check --libuv144 cases", 2, "^$", "goes with --against"},
		{"check --timeout 5 cases", 2, "^$", "have a unit, as in 30s"},
		{"check --timeout 0s cases", 2, "^$", "must be above zero"},
		{"check --seed 1 cases", 2, "^$", "check has no option --seed"},
		{"fuzz", 2, "^$", "needs --against"},
		{"fuzz --against node oracle.js", 2, "^$", "quote a CMD"},
		{"fuzz --against ./right --count 0", 2, "^$", "count must be above zero"},
		{"fuzz --against ./right --without ticks", 2, "^$", `unknown feature "ticks"`},
		{"fuzz --against ./absent", 2, "^$", "cannot run the program"},
		{"run bad.json", 2, "^$", `^loopcheck: bad.json:1:12: unknown op "nap"\n$`},
		{"check cases bad.json", 2, "^$", "bad.json:1:12"},
		{"check bare.json", 2, "^$", `no "expect"`},
		{"run missing.json", 2, "^$", "missing.json: no such file"},
		{"run differ.jsonl", 2, "^$", "has 3 scenarios"},
		{"run --mode deno bare.json", 2, "^$", `unknown mode "deno"`},
		{"check --mode browser cases", 2, "^$", "no trace for the browser"},
		{"run", 2, "^$", "usage:"},
		{"check", 2, "^$", "usage:"},
		{"walk", 2, "^$", "usage:"},
		{"", 2, "^$", "usage:"},
		{"--help", 0, "^usage:", "^$"},
	} {
		var stdout, stderr strings.Builder
		assert.Equal(t, c.status, execute(t.Context(), strings.Fields(c.args), &stdout, &stderr), c.args)
		assert.Regexp(t, c.stdout, stdout.String(), c.args)
		assert.Regexp(t, c.stderr, progressLines.ReplaceAllString(stderr.String(), ""), c.args)
	}
}

func TestFuzzRunsAnotherProgramOneAtATimeUnlessAsked(t *testing.T) {
	for args, want := range map[string]int{
		"fuzz --node node":               8,
		"fuzz --node node --jobs 1":      1,
		"fuzz --node node --against cmd": 1,
		"fuzz --against cmd --jobs 3":    3,
	} {
		c, err := parseCommand(strings.Fields(args))
		require.NoError(t, err)
		assert.Equal(t, want, c.parallel(), args)
	}
}

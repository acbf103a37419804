package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

func TestCommandLine(t *testing.T) {
	testkit.NoLeaks(t)
	cases := testkit.Must(filepath.Abs("../../uv/looptest/cases"))
	t.Chdir(t.TempDir())
	require.NoError(t, os.Symlink(cases, "cases"))
	const logs = `"main": [{"op": "log", "text": "a"}]`
	for name, text := range map[string]string{
		"differ.jsonl": `{"expect": ["b"], ` + logs + "}\n" + `{"expect": [], ` + logs + "}\n" + `{"expect": ["a", "b"], ` + logs + "}",
		"bare.json":    "{" + logs + "}",
		"bad.json":     `{"main": [{"op": "nap"}]}`,
		"endless.json": `{"expect": [], "main": [{"op": "timeout", "ms": 60000, "do": []}]}`,
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	for _, c := range []struct {
		args           string
		status         int
		stdout, stderr string
	}{
		{"run cases/tick-promise-timeout.json", 0, "^tick\npromise\ntimeout\n$", "^$"},
		{"run --mode browser cases/tick-promise-timeout.json", 0, "^promise\ntick\ntimeout\n$", "^$"},
		{"run cases/checkpoint-between-timers.json --mode=node10", 0, "^timer a\ntimer b\n", "^$"},
		{"check cases", 0, `^\d+ passed, 0 failed\n$`, "^$"},
		{"check --mode node10 cases", 0, `^\d+ passed, 0 failed, \d+ skipped`, "^$"},
		{"check differ.jsonl", 1, `(?s)differ.jsonl:1:1\n  line 1: got "a", want "b".*` +
			`got "a", want the end.*line 2: got the end of the trace, want "b"\n0 passed, 3 failed`, "^$"},
		{"check --timeout 20ms endless.json", 1, "no end within 20ms", "^$"},
		{"run --timeout 20ms endless.json", 1, "^$", "endless.json:1:1: the scenario did not end within 20ms"},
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
		assert.Equal(t, c.status, execute(strings.Fields(c.args), &stdout, &stderr), c.args)
		assert.Regexp(t, c.stdout, stdout.String(), c.args)
		assert.Regexp(t, c.stderr, stderr.String(), c.args)
	}
}

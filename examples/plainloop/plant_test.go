package plainloop_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

// An insertion is code that goes before the one line of a file that starts so.
type insertion struct{ file, before, code string }

type fault struct {
	group, name string
	insertion
}

// bookkeeping fills in the field spare, for the faults to read.
var bookkeeping = []insertion{
	{"loop.go", "inbox inbox", "spare spare"},
	{"timers.go", "now := l.now()", "l.spare.phaseBegan, l.spare.fired = l.now(), 0"},
	{"checkpoint.go", "for len(l.ticks)+", "l.spare.steps = 0"},
	{"poll.go", "if l.alive() &&", "l.spare.polls++"},
	{"poll.go", "l.requests++", "l.spare.requested++"},
}

func readText(path string) string {
	return strings.ReplaceAll(string(testkit.Must(os.ReadFile(path))), "\r\n", "\n")
}

func readFaults() (faults []fault) {
	entry := regexp.MustCompile(`(?m)^# (.+)$|^(\S.*)\n\t(\S+): (.+)\n\t(.+)$`)
	var group string
	for _, m := range entry.FindAllStringSubmatch(readText("testdata/faults.txt"), -1) {
		if m[1] != "" {
			group = m[1]
		} else {
			faults = append(faults, fault{group, m[2], insertion{m[3], m[4], m[5]}})
		}
	}
	return faults
}

// plant builds testdata/catch on a copy of the loop that has all the faults,
// each behind a switch, and returns the program's path.
func plant(t *testing.T, faults []fault) string {
	insertions := append([]insertion{}, bookkeeping...)
	for _, f := range faults {
		insertions = append(insertions, insertion{f.file, f.before, fmt.Sprintf("if Fault == %q { %s }", f.name, f.code)})
	}
	byFile := map[string][]insertion{}
	for _, in := range insertions {
		byFile[in.file] = append(byFile[in.file], in)
	}

	dir := t.TempDir()
	replace := map[string]string{"planted.go": "testdata/planted.go"}
	for file, insertions := range byFile {
		replace[file] = filepath.Join(dir, file)
		require.NoError(t, os.WriteFile(replace[file], []byte(insert(t, readText(file), insertions)), 0o600))
	}
	overlay, program := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "catch.exe")
	require.NoError(t, os.WriteFile(overlay, testkit.Must(json.Marshal(struct{ Replace map[string]string }{replace})), 0o600))
	output, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-overlay", overlay, "-o", program, "./testdata/catch").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return program
}

func insert(t *testing.T, source string, insertions []insertion) string {
	var text strings.Builder
	matches := make([]int, len(insertions))
	for line := range strings.Lines(source) {
		for i, in := range insertions {
			if strings.HasPrefix(strings.TrimSpace(line), in.before) {
				matches[i]++
				text.WriteString(in.code + "\n")
			}
		}
		text.WriteString(line)
	}
	for i, in := range insertions {
		require.Equal(t, 1, matches[i], "lines of %s that start with %q", in.file, in.before)
	}
	if strings.Contains(text.String(), "slices.") && !strings.Contains(source, `"slices"`) {
		return strings.Replace(text.String(), "package plainloop\n", "package plainloop\nimport \"slices\"\n", 1)
	}
	return text.String()
}

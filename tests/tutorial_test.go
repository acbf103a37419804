package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The test follows the tutorial as its reader does, by the language of each block:
//
//   - go is a file to save, under the name in its first line;
//   - diff is a mistake to make in one of those files, until the end of the step;
//   - console is a command to run, and what it prints, where "…" stands for any text.
func TestTheTutorialDoesWhatItSays(t *testing.T) {
	dir := t.TempDir()
	outsideModule(t, dir)
	goCommand(t, dir, "mod", "edit", "-tool="+modulePath+"/cmd/uvvet")
	t.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -mod=mod -ldflags=-s")
	goCommand(t, dir, "list", "-deps", "tool") // adds to go.mod what the tool needs, which go tool does not

	files, commands := map[string]string{}, 0
	save := func(name, source string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(source), 0o600))
	}
	for step := range strings.SplitSeq(readPage(tutorial), "\n## ") {
		for name, source := range files {
			save(name, source)
		}
		for _, block := range blocksOf(step) {
			firstLine, rest, _ := strings.Cut(block.text, "\n")
			switch block.language {
			case "go":
				name := strings.TrimPrefix(firstLine, "// ")
				files[name] = block.text
				save(name, block.text)
			case "diff":
				save(applyDiff(t, files, block.text))
			case "console":
				assertPrints(t, dir, strings.TrimPrefix(firstLine, "$ "), rest)
				commands++
			}
		}
	}
	assert.Equal(t, strings.Count(readPage(tutorial), "\n$ "), commands, "every command was run")

	for name, source := range files {
		save(name, source)
	}
	assertPrints(t, dir, "go tool uvvet ./...", "")
}

// applyDiff returns the name and the new text of the file that diff fits.
func applyDiff(t *testing.T, files map[string]string, diff string) (name, source string) {
	var before, after strings.Builder
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before.WriteString(line[1:])
		}
		if line[0] != '-' {
			after.WriteString(line[1:])
		}
	}
	for name, source := range files {
		if strings.Count(source, before.String()) == 1 {
			return name, strings.Replace(source, before.String(), after.String(), 1)
		}
	}
	require.FailNow(t, "the change fits no file", diff)
	return "", ""
}

func assertPrints(t *testing.T, dir, commandLine, want string) {
	words := strings.Fields(commandLine)
	command := exec.CommandContext(t.Context(), words[0], words[1:]...)
	command.Dir = dir
	// The mistakes fail, and the output shows how.
	output, _ := command.CombinedOutput()
	output = regexp.MustCompile(`(?m)^go: downloading .*\n`).ReplaceAll(output, nil)
	assert.Regexp(t, "(?s)^"+strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*")+"$", string(output), commandLine)
}

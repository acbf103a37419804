package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

// buildUvvet returns the path of a new build of the command.
func buildUvvet(t *testing.T) string {
	tool := filepath.Join(t.TempDir(), testkit.ByPlatform("uvvet", "uvvet.exe"))
	goCommand(t, "..", "build", "-o", tool, "./cmd/uvvet")
	return tool
}

// findings runs a checker in dir, and returns the lines that it printed about the source.
func findings(t *testing.T, dir, program string, args ...string) (lines []string) {
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	for line := range strings.Lines(string(output)) {
		if !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "go: downloading") {
			require.Regexp(t, `^\S+\.go:\d+:\d+: `, line, "%s", output)
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	require.Equal(t, len(lines) > 0, err != nil, "it fails if and only if it finds something: %v", err)
	return lines
}

// uvvet returns what the command finds in a module.
func uvvet(t *testing.T, module string) []string {
	return findings(t, module, buildUvvet(t), "./...")
}

func TestUvvetIsSilentOnEveryExample(t *testing.T) {
	// The other tests block the loop on purpose, which shows that it has looked.
	found := uvvet(t, "..")
	require.NotEmpty(t, found)
	inExample := regexp.MustCompile(`^\S*(examples[/\\]\S+|example\w*_test)\.go:`)
	// Two internal packages are about a blocked loop, and their examples show one.
	onPurpose := regexp.MustCompile(`^\S*(examples[/\\]\S+|internal[/\\](handoff|look)[/\\]example)_test\.go:`)
	assert.Empty(t, slices.DeleteFunc(found, func(line string) bool {
		return !inExample.MatchString(line) || onPurpose.MatchString(line)
	}))
	for _, module := range testkit.Must(filepath.Glob("../examples/*/go.mod")) {
		assert.Empty(t, findings(t, filepath.Dir(module), buildUvvet(t), "-test=false", "./..."))
	}
}

func TestUvvetFindsTheSameByItselfAndUnderGoVet(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte(`package main

import (
	"time"

	"`+modulePath+`/uv"
)

func main() {
	uv.Run(func(l *uv.Loop) {
		time.Sleep(time.Second)
		go l.NextTick(nil)
		go l.Post(nil)
	})
}
`), 0o600))
	outsideModule(t, dir)
	goCommand(t, dir, "list", "-mod=mod", "-deps", ".")
	for _, found := range [][]string{uvvet(t, dir), findings(t, dir, "go", "vet", "-vettool="+buildUvvet(t), "./...")} {
		require.Len(t, found, 2)
		assert.Contains(t, found[0], "main.go:11:3: time.Sleep blocks the loop")
		assert.Contains(t, found[1], "main.go:12:6: uv.Loop.NextTick belongs to the loop")
	}
}

func TestUvvetNeedsNoCgo(t *testing.T) {
	assert.NotContains(t, goCommand(t, "..", "list", "-deps", "./cmd/uvvet"), modulePath+"/internal/")
}

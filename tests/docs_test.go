package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

func pages() []string { return append(testkit.Must(filepath.Glob("../docs/*.md")), "../README.md") }

func TestEveryProgramInTheManualCompiles(t *testing.T) {
	dir := t.TempDir()
	for _, page := range pages() {
		for i, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllSubmatch(testkit.Must(os.ReadFile(page)), -1) {
			program := filepath.Join(dir, fmt.Sprint(strings.TrimSuffix(filepath.Base(page), ".md"), i+1))
			name := "main.go"
			if strings.Contains(string(block[1]), "func Test") {
				name = "main_test.go"
			}
			require.NoError(t, os.Mkdir(program, 0o700))
			require.NoError(t, os.WriteFile(filepath.Join(program, name), block[1], 0o600))
		}
	}
	outsideModule(t, dir)
	assert.Empty(t, goCommand(t, dir, "vet", "-mod=mod", "./..."))
	assert.Empty(t, uvvet(t, dir))
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	for _, page := range pages() {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+\.\w+)[)#]`).FindAllStringSubmatch(string(testkit.Must(os.ReadFile(page))), -1) {
			assert.NoError(t, testkit.ErrorOf(os.Stat(filepath.Join(filepath.Dir(page), link[1]))), page)
		}
	}
	readme := string(testkit.Must(os.ReadFile("../README.md")))
	for _, page := range testkit.Must(filepath.Glob("../docs/*.md")) {
		assert.Contains(t, readme, "(docs/"+filepath.Base(page)+")")
	}
}

package tests

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
)

func TestEveryPublicPackageHasARunnableExample(t *testing.T) {
	runnable := regexp.MustCompile(`(?s)\nfunc Example.*// Output:`)
	root := os.DirFS("..")
	folders := map[string]bool{".": true, "handles": true, "reqs": true, "sysinfo": true}
	for _, pattern := range []string{"uv/*.go", "uv/*/*.go", "uv/*/*/*.go"} {
		for _, file := range testkit.Must(fs.Glob(root, pattern)) {
			if !strings.Contains(file, "/testdata/") && !strings.Contains(file, "/internal/") {
				folders[path.Dir(file)] = true
			}
		}
	}
	for folder := range folders {
		found := false
		for _, file := range testkit.Must(fs.Glob(root, path.Join(folder, "*_test.go"))) {
			found = found || runnable.Match(testkit.Must(fs.ReadFile(root, file)))
		}
		assert.True(t, found, folder)
	}
}

func TestEveryExampleIsListed(t *testing.T) {
	list := readPage("../examples/README.md")
	for _, file := range testkit.Must(filepath.Glob("../examples/*/*.go")) {
		name := filepath.Base(filepath.Dir(file))
		assert.True(t, strings.Contains(list, "]("+name+")"), name)
	}
}

package tests

import (
	"encoding/csv"
	"flag"
	"fmt"
	"io/fs"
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

var update = flag.Bool("update", false, "rewrite docs/functions.md")

// A function is a row of testdata/functions.tsv.
type function struct{ name, class, detail string }

var classes = []struct{ name, meaning string }{
	{"bound", "Has a Go name"},
	{"internal", "The binding calls it for you"},
	{"replaced", "Go or the binding has its own"},
	{"unsafe", "Would break Go's runtime or the binding"},
}

// reasons are the only grounds on which a function may be left out.
var reasons = map[string]string{
	"threads and locks":                "goroutines and package `sync`",
	"dlopen":                           "Go cannot call the addresses that it returns",
	"the allocator":                    "libuv has allocated before `main` starts",
	"fork and library shutdown":        "Go's runtime outlives both",
	"deprecated":                       "`NewLoop` and `Close`",
	"accessors and sizes of C structs": "results are Go values, and `data` fields hold the registry's ids",
	"address and text conversions":     "`net/netip`, `unicode/utf16` and the methods of `Errno`",
}

func functions(t *testing.T) (all []function) {
	rows := csv.NewReader(strings.NewReader(string(testkit.Must(os.ReadFile("testdata/functions.tsv")))))
	rows.Comma, rows.FieldsPerRecord = '\t', 3
	records, err := rows.ReadAll()
	require.NoError(t, err)
	for _, r := range records {
		all = append(all, function{r[0], r[1], r[2]})
	}
	return all
}

// sources joins the files of the module that keep accepts.
func sources(t *testing.T, keep func(path string) bool) string {
	var text strings.Builder
	require.NoError(t, filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "bench" || path != ".." && strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case !entry.IsDir() && keep(path):
			text.Write(testkit.Must(os.ReadFile(path)))
		}
		return nil
	}))
	return text.String()
}

func installedHeader(t *testing.T) string {
	dir := testkit.Must(exec.CommandContext(t.Context(), "pkg-config", "--variable=includedir", "libuv").Output())
	return string(testkit.Must(os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "uv.h"))))
}

func TestEveryFunctionOfTheInstalledHeaderIsClassed(t *testing.T) {
	testkit.SkipIfEmulated(t, "wine", "there is no pkg-config")
	declared := regexp.MustCompile(`(?m)^UV_EXTERN[^;(]*?\b(uv_\w+)\s*\(`).FindAllStringSubmatch(installedHeader(t), -1)
	require.Greater(t, len(declared), 290)
	all := functions(t)
	for _, match := range declared {
		name := match[1]
		assert.True(t, slices.ContainsFunc(all, func(f function) bool { return f.name == name }), "%s is not in functions.tsv", name)
	}
}

// These have Go forms that do not call them: libuv's one-shot would reset the signal's
// action, and its calls for times would round them.
var boundByStandIns = []string{"uv_signal_start_oneshot", "uv_fs_utime", "uv_fs_futime"}

func TestTheClassesAreTrue(t *testing.T) {
	isTest := func(path string) bool { return strings.HasSuffix(path, "_test.go") }
	tests := sources(t, isTest)
	code := sources(t, func(path string) bool {
		return !isTest(path) && slices.Contains([]string{".go", ".c"}, filepath.Ext(path))
	})
	for _, f := range functions(t) {
		called := strings.Contains(code, "."+f.name+"(") || strings.Contains(code, " "+f.name+"(") ||
			strings.Contains(code, "("+f.name+"(") || slices.Contains(boundByStandIns, f.name)
		switch f.class {
		case "bound":
			goName := f.detail[strings.LastIndex(f.detail, ".")+1:]
			assert.True(t, called, "nothing calls %s", f.name)
			assert.True(t, strings.Contains(code, " "+goName+"("), "%s does not exist", f.detail)
			assert.True(t, strings.Contains(tests, "."+goName+"("), "no test calls %s", f.detail)
		case "internal":
			assert.True(t, called, "nothing calls %s", f.name)
		case "replaced", "unsafe":
			assert.Contains(t, reasons, f.detail, f.name)
		default:
			t.Errorf("%s has the unknown class %q", f.name, f.class)
		}
	}
}

func TestTheTableInTheDocsIsCurrent(t *testing.T) {
	all := functions(t)
	var page strings.Builder
	fmt.Fprintf(&page, "# From C to Go\n\nThe %d functions of libuv 1.52's `uv.h`. This page is made from `tests/testdata/functions.tsv`\n"+
		"by `go test ./tests -run Docs -update`.\n\n| Class | Meaning | Functions |\n|---|---|---|\n", len(all))
	for _, class := range classes {
		count := len(slices.DeleteFunc(slices.Clone(all), func(f function) bool { return f.class != class.name }))
		fmt.Fprintf(&page, "| %s | %s | %d |\n", class.name, class.meaning, count)
	}
	page.WriteString("\nA method of `libuv.Handle` or `handles.Stream` is on every handle or stream, and `Pipe` has `Listen`\nand `Accept` too.\n\n| C | Class | Go name, or reason |\n|---|---|---|\n")
	for _, f := range all {
		if f.class == "bound" {
			f.detail = "`" + f.detail + "`"
		} else if reason, ok := reasons[f.detail]; ok {
			f.detail += ": " + reason
		}
		fmt.Fprintf(&page, "| `%s` | %s | %s |\n", f.name, f.class, f.detail)
	}
	const path = "../docs/functions.md"
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(page.String()), 0o600))
	}
	assert.Equal(t, page.String(), string(testkit.Must(os.ReadFile(path))))
}

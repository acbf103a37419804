package tests

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
)

// costlyImports are packages that make a program much larger, bring another module, or act on
// the process. Beside each are the only packages of ours whose users get it.
var costlyImports = map[string][]string{
	"crypto/tls":                        {"uv/uvnet", "uv/uvdns", "uv/cluster", "uv/uvhttp", "uv/uvws", "uv/uvjs/jsfetch"},
	"net/http":                          {"uv/uvhttp", "uv/uvws", "uv/uvjs/jsfetch"},
	"os/exec":                           {"uv/uvexec", "uv/cluster", "uv/looptest"},
	"testing":                           {"uv/uvtest", "uv/looptest"},
	"github.com/go-libuv/libuv/sysinfo": {"sysinfo"},
	"golang.org/x/net":                  {"uv/uvdns", "uv/uvhttp", "uv/uvws", "uv/uvjs"},
	"golang.org/x/text":                 {"uv/uvdns", "uv/uvhttp", "uv/uvws", "uv/looptest", "uv/uvjs"},
	"golang.org/x/tools":                {"uv/uvvet"},
	"github.com/dop251":                 {"uv/uvjs"},
	"github.com/dlclark":                {"uv/uvjs"},
	"github.com/go-sourcemap":           {"uv/uvjs"},
	"github.com/google/pprof":           {"uv/uvjs"},
	"github.com/gobwas":                 {"uv/uvws"},
}

// commonModules are those that any package may use. Any other must be among costlyImports.
var commonModules = []string{"github.com/go-libuv/libuv", "github.com/petermattis/goid", "golang.org/x/sys"}

func isUnder(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

func TestAPackageImportsOnlyWhatItNeeds(t *testing.T) {
	listing := goCommand(t, testkit.Must(filepath.Abs("..")), "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`,
		".", "./reqs", "./handles", "./sysinfo", "./uv/...")
	assert.Contains(t, listing, "/uv/uvexec ")
	for line := range strings.Lines(listing) {
		paths := strings.Fields(line)
		name := strings.TrimPrefix(paths[0], "github.com/go-libuv/libuv/")
		for _, imported := range paths[1:] {
			assert.True(t, mayImport(name, imported), "%s imports %s", name, imported)
		}
	}
}

func mayImport(name, imported string) bool {
	if imported == "net/http/httptrace" { // it has only types, and none of package net/http
		return true
	}
	for costly, users := range costlyImports {
		if isUnder(imported, costly) {
			return isUnder(name, users...)
		}
	}
	host, _, _ := strings.Cut(imported, "/")
	standard := !strings.Contains(host, ".")
	return standard || isUnder(imported, commonModules...)
}

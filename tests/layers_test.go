package tests

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
)

// layers are the rows of the table in docs/contributing.md. A package may import those of
// its own row and of earlier ones. A path that ends in a slash stands for all below it.
var layers = [][]string{
	{"internal/registry", "internal/queue", "internal/coro", "internal/nocgo"},
	{"internal/uverr"},
	{"internal/core"},
	{"."},
	{"internal/pool", "internal/descriptor", "internal/probe"},
	{"internal/native", "internal/stacks", "internal/origins"},
	{"reqs", "handles", "sysinfo", "internal/filejob"},
	{"uv/events", "uv"},
	{
		"internal/module", "internal/inet", "internal/console", "internal/tlsconfig",
		"internal/fair", "internal/handoff", "internal/look", "internal/expect",
	},
	{"uv/uvio", "internal/offloop"},
	{"uv/uvfs", "uv/uvnet", "uv/uvdns", "uv/uvexec", "uv/uvproc", "uv/uvhttp", "uv/uvws", "uv/worker", "uv/cluster"},
	{"uv/uvjs", "uv/uvjs/"},
	{"uv/monitor", "uv/uvtest", "uv/uvvet"},
	{"uv/looptest", "internal/stall"},
	{"internal/adapter", "internal/testkit", "internal/dnstest"},
	{"cmd/", "examples/", "tests", "tests/"},
}

// layerOf returns -1 for a package that is in no row.
func layerOf(name string) int {
	return slices.IndexFunc(layers, func(row []string) bool {
		return slices.ContainsFunc(row, func(path string) bool {
			return name == path || strings.HasSuffix(path, "/") && strings.HasPrefix(name, path)
		})
	})
}

func TestImportsPointUpTheLayers(t *testing.T) {
	listing := goCommand(t, testkit.Must(filepath.Abs("..")), "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	assert.Contains(t, listing, "/internal/probe ")
	for line := range strings.Lines(listing) {
		var ours []string
		for path := range strings.FieldsSeq(line) {
			if rest, ok := strings.CutPrefix(path, "github.com/go-libuv/libuv"); ok {
				ours = append(ours, filepath.ToSlash(filepath.Join(".", rest)))
			}
		}
		name := ours[0]
		if !assert.NotEqual(t, -1, layerOf(name), "%s needs a place here and in docs/contributing.md", name) {
			continue
		}
		for _, imported := range ours[1:] {
			assert.LessOrEqual(t, layerOf(imported), layerOf(name), "%s imports %s", name, imported)
		}
	}
}

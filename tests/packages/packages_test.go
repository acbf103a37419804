package packages

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv/uvjs"
)

// bundle does what the manual's command for esbuild does.
func bundle(t *testing.T, script string) []byte {
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{script},
		Bundle:      true,
		Platform:    api.PlatformNode,
		Format:      api.FormatCommonJS,
		Target:      api.ES2022,
		Supported:   map[string]bool{"async-generator": false, "dynamic-import": false},
	})
	require.Empty(t, result.Errors)
	return result.OutputFiles[0].Contents
}

func assertPrintsAsOnNode(t *testing.T, folder, script string) {
	testkit.NoLeaks(t)
	want := testkit.Must(exec.CommandContext(t.Context(), testkit.Node(t), filepath.Join(folder, script)).Output())
	require.NotEmpty(t, want)

	var output strings.Builder
	main := func(r *uvjs.Runtime) error { return testkit.ErrorOf(r.RunFile(script)) }
	require.NoError(t, uvjs.Run(main, uvjs.WithModuleFS(os.DirFS(folder)), uvjs.WithOutput(&output, &output)))
	assert.Equal(t, string(want), output.String())
}

func TestPackagesPrintWhatTheyPrintOnNode(t *testing.T) {
	if _, err := os.Stat("node_modules"); err != nil {
		require.False(t, os.Getenv("CI") != "" && os.Getenv("ORACLE_NODE") != "", "CI must install the packages")
		t.Skip("needs packages from npm: run make npm")
	}
	scripts := testkit.Must(fs.Glob(os.DirFS("."), "testdata/*js"))
	require.NotEmpty(t, scripts)
	for _, script := range scripts {
		t.Run(path.Base(script)+" in a bundle", func(t *testing.T) {
			folder := t.TempDir()
			require.NoError(t, os.WriteFile(filepath.Join(folder, "bundle.cjs"), bundle(t, script), 0o600))
			assertPrintsAsOnNode(t, folder, "bundle.cjs")
		})
		if path.Ext(script) == ".js" { // not an ES module
			t.Run(path.Base(script), func(t *testing.T) { assertPrintsAsOnNode(t, ".", script) })
		}
	}
}

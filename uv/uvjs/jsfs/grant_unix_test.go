//go:build unix

package jsfs_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv/uvjs/jsfs"
)

func TestAScriptCannotLeaveItsFolder(t *testing.T) {
	outside := t.TempDir()
	t.Chdir(outside)
	require.NoError(t, os.WriteFile("secret", []byte("secret"), 0o600))
	require.NoError(t, os.Mkdir("inside", 0o700))
	require.NoError(t, os.WriteFile("inside/own", nil, 0o600))
	require.NoError(t, os.Symlink(outside, "inside/link"))
	grant := folderAt(t, "inside")

	for _, secret := range []string{"'../secret'", "'/../secret'", "'link/secret'"} {
		for _, call := range []string{
			`readFile(` + secret + `)`, `stat(` + secret + `)`, `writeFile(` + secret + `, '')`, `rm(` + secret + `)`,
			`copyFile(` + secret + `, 'own')`, `copyFile('own', ` + secret + `)`, `rename('own', ` + secret + `)`, `mkdir(` + secret + `)`,
		} {
			assert.Equal(t, "EACCES", outcome(t, grant, call), call)
		}
	}
	assert.Equal(t, "ENOENT", outcome(t, grant, `readFile('`+filepath.Join(outside, "secret")+`')`))
	assert.NotContains(t, printed(t, grant, `require('fs').readdir('link', console.log)`), outside)
	assert.Equal(t, "undefined", outcome(t, grant, `rm('link', {recursive: true})`))
	assert.Equal(t, "secret", string(testkit.Must(os.ReadFile("secret"))))
}

func TestACopyTakesThePermissionsOfItsSource(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("private", nil, 0o600))
	require.NoError(t, os.WriteFile("copy", nil, 0o700))
	assert.Equal(t, "undefined", outcome(t, folderAt(t, "."), `copyFile('private', 'copy')`))
	assert.Equal(t, os.FileMode(0o600), testkit.Must(os.Stat("copy")).Mode())
}

func TestAFIFOHoldsNothingUp(t *testing.T) {
	testkit.NoLeaks(t)
	t.Chdir(t.TempDir())
	require.NoError(t, syscall.Mkfifo("fifo", 0o600))
	for call, want := range map[string]string{`readFile('fifo')`: "EACCES", `writeFile('fifo', '')`: "EACCES", `readdir('fifo')`: "ENOTDIR"} {
		assert.Equal(t, want, outcome(t, folderAt(t, "."), call))
	}
	assert.Equal(t, "AbortError\n", printed(t, jsfs.Everything(), `
		require('fs').readFile('fifo', { signal: AbortSignal.timeout(1) }, (error) => console.log(error.name))`))
}

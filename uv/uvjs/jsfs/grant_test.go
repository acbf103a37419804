package jsfs_test

import (
	_ "embed"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv/uvjs"
	"github.com/go-libuv/libuv/uv/uvjs/jsfs"
)

var (
	//go:embed testdata/tour.js
	tour string
	//go:embed testdata/tour.out
	tourOutput string
)

func printed(t *testing.T, grant uvjs.Option, source string) string {
	t.Helper()
	var output strings.Builder
	main := func(r *uvjs.Runtime) error { return testkit.ErrorOf(r.RunString(source)) }
	require.NoError(t, uvjs.Run(main, grant, uvjs.WithOutput(&output, &output)))
	return output.String()
}

// outcome returns the result of a call of fs/promises, or its error's code.
func outcome(t *testing.T, grant uvjs.Option, call string) string {
	t.Helper()
	return strings.TrimSpace(printed(t, grant, `require('fs/promises').`+call+`.catch((e) => e.code).then(console.log)`))
}

func folderAt(t *testing.T, dir string) uvjs.Option {
	root := testkit.Must(os.OpenRoot(dir))
	t.Cleanup(func() { assert.NoError(t, root.Close()) })
	return jsfs.Folder(root)
}

func TestTheWholeDiskBehavesAsInNode(t *testing.T) {
	testkit.NoLeaks(t)
	t.Chdir(t.TempDir())
	assert.Equal(t, tourOutput, printed(t, jsfs.Everything(), tour))
}

func TestAFolderBehavesAsInNode(t *testing.T) {
	testkit.NoLeaks(t)
	assert.Equal(t, tourOutput, printed(t, folderAt(t, t.TempDir()), tour))
}

func TestNodePrintsWhatIsRecorded(t *testing.T) {
	node := exec.CommandContext(t.Context(), testkit.Node(t), testkit.Must(filepath.Abs("testdata/tour.js")))
	node.Dir = t.TempDir()
	assert.Equal(t, tourOutput, string(testkit.Must(node.Output())))
}

func TestAReadOnlyGrantRefusesEveryChange(t *testing.T) {
	grant := jsfs.ReadOnly(fstest.MapFS{"a/text": {Data: []byte("hello"), Mode: 0o644}})
	assert.Equal(t, "hello", outcome(t, grant, `readFile('/a/text', 'utf8')`))
	assert.Equal(t, "[ 'a' ]", outcome(t, grant, `readdir('/')`))
	assert.Equal(t, "ENOENT", outcome(t, grant, `stat('b')`))
	for _, call := range []string{
		`writeFile('b', '')`, `appendFile('a/text', '')`, `copyFile('a/text', 'b')`, `rename('a', 'b')`, `mkdir('b')`,
		`mkdir('b', {recursive: true})`, `unlink('a/text')`, `rmdir('a')`, `rm('a/text')`, `access('a/text', 2)`,
	} {
		assert.Equal(t, "EROFS", outcome(t, grant, call), call)
	}
}

func TestWritesToOneFileKeepTheirOrderAndTheirData(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for _, grant := range []uvjs.Option{jsfs.Everything(), folderAt(t, dir)} {
		assert.Equal(t, "-0123456789\n", printed(t, grant, `
			const fs = require('fs/promises'), digit = new Uint8Array(1), writes = [fs.writeFile('log', '-')];
			for (digit[0] = 48; digit[0] < 58; digit[0]++) writes.push(fs.appendFile('log', digit));
			Promise.all(writes).then(() => fs.readFile('log', 'utf8')).then(console.log)`))
	}
}

func TestAnUnlinkInAFolderComesBeforeALaterWrite(t *testing.T) {
	assert.Equal(t, "new\n", printed(t, folderAt(t, t.TempDir()), `
		const fs = require('fs/promises');
		Promise.all([fs.writeFile('a', 'old'), fs.unlink('a'), fs.writeFile('a', 'new')])
			.then(() => fs.readFile('a', 'utf8')).then(console.log)`))
}

type panickingFS struct{}

func (panickingFS) Open(string) (fs.File, error) { panic("boom") }

func TestAPanicInAFileSystemShowsTheScriptNoGoStack(t *testing.T) {
	assert.Equal(t, "EIO: panic: boom, stat 'a'\n", printed(t, jsfs.ReadOnly(panickingFS{}), `
		require('fs').stat('a', (error) => console.log(error.message))`))
}

func TestAFileIsNotCopiedOntoItself(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("a", []byte("kept"), 0o600))
	for _, grant := range []uvjs.Option{jsfs.Everything(), folderAt(t, ".")} {
		assert.Equal(t, "EINVAL", outcome(t, grant, `copyFile('a', './a')`))
		assert.Equal(t, "kept", outcome(t, grant, `readFile('a', 'utf8')`))
	}
}

func TestAnOptionThatIsLackingIsRefused(t *testing.T) {
	grant := folderAt(t, t.TempDir())
	for _, call := range []string{
		`readdir('.', {recursive: true})`, `stat('.', {bigint: true})`, `copyFile('a', 'b', 1)`,
		`writeFile('a', '', 'utf16le')`, `writeFile('a', '', {flag: 'r+'})`, `readFile('a', {flag: 'a+'})`, `readdir('.', 'buffer')`,
	} {
		assert.Equal(t, "ERR_INVALID_ARG_VALUE", outcome(t, grant, call), call)
	}
}

func TestANilGrantIsAnError(t *testing.T) {
	for _, grant := range []uvjs.Option{jsfs.Folder(nil), jsfs.ReadOnly(nil)} {
		assert.ErrorContains(t, uvjs.Run(func(*uvjs.Runtime) error { return nil }, grant), ": nil ")
	}
}

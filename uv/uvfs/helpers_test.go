package uvfs_test

import (
	"io/fs"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

// run is [testkit.RunTask] in an empty working directory.
func run(t *testing.T, body func(l *uv.Loop, tk *uv.Task)) {
	t.Helper()
	t.Chdir(t.TempDir())
	testkit.RunTask(t, body)
}

func await[T any](tk *uv.Task, p *uv.Promise[T]) T { return testkit.Must(p.Await(tk)) }

func failure[T any](tk *uv.Task, p *uv.Promise[T]) error { return testkit.ErrorOf(p.Await(tk)) }

func check(err error) { testkit.Must(0, err) }

func put(name, content string) { check(os.WriteFile(name, []byte(content), 0o600)) }

func get(name string) string { return string(testkit.Must(os.ReadFile(name))) }

func assertPathError(t *testing.T, err error, op, path string, code libuv.Errno) {
	t.Helper()
	var pathErr *fs.PathError
	require.ErrorAs(t, err, &pathErr)
	assert.Equal(t, op+" "+path, pathErr.Op+" "+pathErr.Path)
	assert.ErrorIs(t, err, code)
	if !testkit.Windows { // whose numbers are not the system's
		assert.ErrorIs(t, err, syscall.Errno(-code))
	}
}

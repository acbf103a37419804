//go:build unix

package uvfs_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
)

func TestRemoveAllLeavesWhatLinksPointTo(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		check(os.MkdirAll("tree/a/b", 0o700))
		check(os.MkdirAll("keep/sub", 0o700))
		put("keep/file", "")
		put("file", "")
		mkfifo("tree/fifo")
		check(os.Symlink("../../keep", "tree/a/link"))
		check(os.Symlink("keep", "link"))
		for _, name := range []string{"tree", "link/", "file", "missing", "missing/a", ""} {
			await(tk, uvfs.RemoveAll(l, name))
		}
		for _, name := range []string{".", "keep/.", "keep/sub/../", "keep\x00"} {
			assertPathError(t, failure(tk, uvfs.RemoveAll(l, name)), "remove", name, libuv.EINVAL)
		}
		assert.Equal(t, "[d keep/]", fmt.Sprint(testkit.Must(os.ReadDir("."))))
		assert.Len(t, testkit.Must(os.ReadDir("keep")), 2)
	})
}

func TestRemoveAllOfDeepAndWideTreesWithFewDescriptors(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	run(t, func(l *uv.Loop, tk *uv.Task) {
		top := testkit.Must(os.Getwd())
		for range 300 { // far past the longest path
			name := strings.Repeat("d", 100)
			check(os.Mkdir(name, 0o700))
			check(syscall.Chdir(name)) // t.Chdir would need the whole path
			put("file", "")
		}
		for i := range 400 {
			check(os.Mkdir(fmt.Sprintf("%0200d", i), 0o700))
		}
		check(syscall.Chdir(top))
		await(tk, uvfs.Stat(l, "."))
		defer testkit.ExhaustDescriptors(t, 20)()
		await(tk, uvfs.RemoveAll(l, strings.Repeat("d", 100)))
		assert.Empty(t, await(tk, uvfs.ReadDir(l, ".")))
	})
}

func TestRemoveAllNamesWhatItCannotRemove(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	if os.Geteuid() == 0 { // who may remove anything
		check(syscall.Setuid(65534))
		t.Setenv("GOTMPDIR", "/tmp")
		t.Setenv("TMPDIR", "/tmp")
		check(syscall.Chdir("/"))
	}
	run(t, func(l *uv.Loop, tk *uv.Task) {
		check(os.MkdirAll("tree/locked", 0o700))
		check(os.Mkdir("tree/unreadable", 0))
		put("tree/locked/file", "")
		check(os.Chmod("tree/locked", 0o500))
		assertPathError(t, failure(tk, uvfs.RemoveAll(l, "tree")), "remove", "tree/locked/file", libuv.EACCES)
		check(os.Chmod("tree/locked", 0o700))
		await(tk, uvfs.RemoveAll(l, "tree"))
		assert.NoDirExists(t, "tree")
	})
}

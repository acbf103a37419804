package uvfs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
)

func TestFolders(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		for _, name := range []string{`tree\a\b\`, "tree/c/d/", testkit.Must(filepath.Abs("tree/e/f")), `\`} {
			await(tk, uvfs.MkdirAll(l, name, 0o700))
		}
		for _, name := range []string{"B", "名", "a b", "_"} {
			await(tk, uvfs.WriteFile(l, "tree/"+name, []byte("one\ntwo\x1a"), 0o400))
		}
		assert.Equal(t, fmt.Sprint(testkit.Must(os.ReadDir("tree"))), fmt.Sprint(await(tk, uvfs.ReadDir(l, "tree"))))
		await(tk, uvfs.CopyFile(l, "tree/名", "copy"))
		assert.Equal(t, "one\ntwo\x1a", get("copy"))
		assert.ErrorIs(t, failure(tk, uvfs.CopyFile(l, "copy", "COPY")), libuv.EINVAL)
		assert.ErrorIs(t, failure(tk, uvfs.ReadFile(l, "tree")), libuv.EISDIR)
		assertPathError(t, failure(tk, uvfs.Remove(l, "tree")), "remove", "tree", libuv.ENOTEMPTY)
		for _, name := range []string{".", `tree\..\`, "tree/./"} {
			assertPathError(t, failure(tk, uvfs.RemoveAll(l, name)), "remove", name, libuv.EINVAL)
		}
		await(tk, uvfs.Remove(l, "tree/a/b"))
		await(tk, uvfs.Remove(l, "copy"))
		for range 2 {
			await(tk, uvfs.RemoveAll(l, "tree/"))
		}
		assert.Empty(t, await(tk, uvfs.ReadDir(l, ".")))
	})
}

func TestTemporaryNames(t *testing.T) {
	t.Setenv("TMP", t.TempDir())
	run(t, func(l *uv.Loop, tk *uv.Task) {
		dir := await(tk, uvfs.MkdirTemp(l, "", "job-"))
		assert.Equal(t, os.Getenv("TMP"), filepath.Dir(dir))
		assert.Regexp(t, `\\job-\w+\\a-\w+\.txt$`, await(tk, uvfs.CreateTemp(l, dir, "a-*.txt")).Name())
		for _, pattern := range []string{"../*", `..\*`} {
			assertPathError(t, failure(tk, uvfs.CreateTemp(l, dir, pattern)), "createtemp", pattern, libuv.EINVAL)
		}
	})
}

func TestWatchTreeHoldsNoFolderOpen(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		check(os.MkdirAll("top/a/b", 0o700))
		g := &log{loop: l, task: tk}
		defer testkit.Must(uvfs.WatchTree(l, "top", g.add)).Close()
		check(os.RemoveAll("top/a"))
		check(os.Mkdir("top/a", 0o700))
		g.take()
		put("top/a/f", "")
		assert.Contains(t, g.take(), `rename a\f`)
	})
}

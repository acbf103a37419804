package uvfs_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
)

func TestAFolderThatCannotBeWatchedClosesTheWatcher(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	run(t, func(l *uv.Loop, tk *uv.Task) {
		g := &log{loop: l, task: tk}
		w := testkit.Must(uvfs.WatchTree(l, ".", g.add))
		w.OnError(func(err error) { g.events = append(g.events, "error"); assert.ErrorIs(t, err, libuv.EMFILE) })
		w.OnClose(func() { g.events = append(g.events, "close") })
		defer testkit.ExhaustDescriptors(t, 0)()
		check(os.Mkdir("new", 0o700))
		assert.Equal(t, []string{"error", "close"}, g.take())
	})
}

func TestWatchAFolder(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		check(os.MkdirAll("dir/sub", 0o700))
		g, closes := &log{loop: l, task: tk}, 0
		w := testkit.Must(uvfs.Watch(l, "dir/", g.add))
		w.OnClose(func() { closes++ })
		put("dir/a", "x")
		put("dir/sub/unseen", "x")
		check(os.Rename("dir/a", "dir/b"))
		assert.Equal(t, []string{"rename a", "change a", "rename a", "rename b"}, g.take())
		check(os.Rename("dir", "moved"))
		put("moved/unseen", "x")
		assert.Equal(t, []string{"rename dir", "rename b", "rename sub"}, g.take())
		check(os.Mkdir("dir", 0o700))
		assert.Equal(t, []string{"rename dir"}, g.take())
		w.OnChange(func(uvfs.Event) { w.Close() })
		put("dir/c", "x")
		assert.Equal(t, []string{"rename c"}, g.take())
		w.Close()
		assert.Equal(t, 1, closes)
	})
}

func TestWatchTree(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		check(os.MkdirAll("top/a/a", 0o700))
		check(os.Mkdir("outside", 0o700))
		check(os.Symlink("../outside", "top/link"))
		g := &log{loop: l, task: tk}
		defer testkit.Must(uvfs.WatchTree(l, "top", g.add)).Close()
		for i, step := range []struct {
			change func()
			want   []string
		}{
			{func() { put("top/a/a/f", "x"); put("outside/f", "x") }, []string{"rename a/a/f", "change a/a/f"}},
			{func() { check(os.MkdirAll("top/b/c", 0o700)); put("top/b/c/f", "") }, []string{"rename b", "rename b/c", "rename b/c/f"}},
			{func() { check(os.Chmod("top/b", 0o750)) }, []string{"rename b"}},
			{func() { check(os.Rename("top/b", "top/d")) }, []string{"rename b", "rename d", "rename d/c", "rename d/c/f"}},
			{func() { put("top/d/c/f", "x") }, []string{"change d/c/f"}},
			{func() { check(os.Rename("top/d", "outside/d")) }, []string{"rename d"}},
			{func() { put("outside/d/c/f", "y") }, nil},
			{func() { check(os.RemoveAll("top/a/a")); check(os.Mkdir("top/a/a", 0o700)) }, []string{"rename a/a/f", "rename a/a"}},
			{func() { put("top/a/a/g", "") }, []string{"rename a/a/g"}},
			{func() { check(os.RemoveAll("top/a")) }, []string{"rename a/a/g", "rename a/a", "rename a"}},
		} {
			step.change()
			assert.Equal(t, step.want, g.take(), i)
		}
	})
}

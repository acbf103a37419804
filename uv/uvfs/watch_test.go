package uvfs_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
)

// A log collects a watcher's events.
type log struct {
	loop   *uv.Loop
	task   *uv.Task
	events []string
}

func (g *log) add(e uvfs.Event) { g.events = append(g.events, fmt.Sprint(e.Op, " ", e.Name)) }

// take returns the events so far. The system queues them as the change is made, so
// the loop has them once it has polled. Windows takes longer.
func (g *log) take() (events []string) {
	for range 2 {
		await(g.task, g.loop.Sleep(testkit.ByPlatform(time.Millisecond, 100*time.Millisecond)))
	}
	events, g.events = slices.Compact(g.events), nil
	return events
}

func TestWatchAFileThatEditorsSave(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		put("a", "")
		g := &log{loop: l, task: tk}
		defer testkit.Must(uvfs.Watch(l, "a", g.add)).Close()
		for _, save := range []func(){
			func() { put("a.new", "x"); check(os.Rename("a.new", "a")) },
			func() { check(os.Rename("a", "a~")); g.take(); put("a", "x") },
			func() { check(os.Remove("a")); g.take(); put("a", "x") },
		} {
			save()
			assert.Contains(t, g.take(), "rename a")
			put("a~", "unseen")
			assert.Empty(t, g.take())
			put("a", "y")
			assert.Equal(t, []string{"change a"}, g.take())
		}
	})
}

func TestWatchRefusalsAndUnref(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		g := &log{loop: l, task: tk}
		assertPathError(t, testkit.ErrorOf(uvfs.Watch(l, "missing", g.add)), "watch", "missing", libuv.ENOENT)
		assert.ErrorIs(t, testkit.ErrorOf(uvfs.Watch(l, ".", nil)), libuv.ErrNilCallback)
		w := testkit.Must(uvfs.WatchTree(l, ".", g.add))
		w.Ref()
		w.Unref()
		check(os.Mkdir("new", 0o700))
		assert.Equal(t, []string{"rename new"}, g.take())
	})
}

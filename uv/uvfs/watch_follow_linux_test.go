package uvfs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
)

func putAll(names ...string) {
	for _, name := range names {
		check(os.MkdirAll(filepath.Dir(name), 0o700))
		put(name, "")
	}
}

func swapLink(target, link string) {
	check(os.Symlink(target, "next"))
	check(os.Rename("next", link))
}

func TestAWatcherFollowsItsName(t *testing.T) {
	const file = "live/site/app.js" // live -> current -> releases/1
	remove := func(name string) func() { return func() { check(os.RemoveAll(name)) } }
	move := func(from, to string) func() { return func() { check(os.Rename(from, to)) } }
	remake := func() { putAll("releases/1/site/app.js") }
	for way, steps := range map[string][]func(){
		"the folder is made again":  {remove("releases/1/site"), remake},
		"a parent is made again":    {remove("releases"), remake},
		"a parent is swapped":       {move("releases/1", "releases/0"), move("releases/2", "releases/1")},
		"a far parent is moved":     {move("releases", "old"), remake},
		"a file is in the way":      {remove("releases"), func() { put("releases", "") }, remove("releases"), remake},
		"the first link is swapped": {func() { swapLink("releases/2", "live") }},
		"a later link is swapped":   {func() { swapLink(testkit.Must(filepath.Abs("releases/2")), "current") }},
		"a link dangles":            {func() { swapLink("releases/3", "current") }, func() { putAll("releases/3/site/app.js") }},
		"links form a loop":         {func() { swapLink("live", "current") }, func() { swapLink("releases/1/../2", "current") }},
	} {
		for _, name := range []string{file, filepath.Dir(file), "live"} {
			for _, stepwise := range []bool{false, true} {
				t.Run(fmt.Sprint(way, " ", name, " ", stepwise), func(t *testing.T) {
					run(t, func(l *uv.Loop, tk *uv.Task) {
						putAll("releases/1/site/app.js", "releases/2/site/app.js")
						check(os.Symlink("releases/1", "current"))
						check(os.Symlink("current", "live"))
						g, watch, entry := &log{loop: l, task: tk}, uvfs.Watch, "app.js"
						if name == "live" {
							watch, entry = uvfs.WatchTree, "site/app.js"
						}
						defer testkit.Must(watch(l, name, g.add)).Close()
						for _, step := range steps {
							if stepwise {
								g.take()
							}
							step()
						}
						assert.Contains(t, g.take(), "rename "+entry)
						put(file, "x")
						assert.Equal(t, []string{"change " + entry}, g.take())
					})
				})
			}
		}
	}
}

func TestAWatcherFollowsAMount(t *testing.T) {
	if !testkit.InChild(t) {
		probe, child := exec.CommandContext(t.Context(), "true"), testkit.Child(t)
		probe.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
		child.SysProcAttr = probe.SysProcAttr
		if err := probe.Run(); err != nil {
			t.Skip("cannot make a mount namespace: ", err)
		}
		testkit.Pass(t, child)
		return
	}
	uvfs.CheckOften(t)
	run(t, func(l *uv.Loop, tk *uv.Task) {
		putAll("dir/below", "other/above")
		seen := map[string]*uv.Promise[struct{}]{}
		resolvers := map[string]uv.Resolver[struct{}]{}
		for _, name := range []string{"above", "later"} {
			seen[name], resolvers[name] = uv.WithResolvers[struct{}](l)
		}
		defer testkit.Must(uvfs.Watch(l, "dir", func(e uvfs.Event) {
			if seen[e.Name] != nil {
				resolvers[e.Name].Resolve(struct{}{})
			}
		})).Close()
		check(syscall.Mount("other", "dir", "", syscall.MS_BIND, ""))
		await(tk, seen["above"])
		check(syscall.Unmount("dir", 0))
		put("dir/later", "")
		await(tk, seen["later"])
	})
}

func TestAfterAnOverflowEveryWatcherLooksAgain(t *testing.T) {
	limit := testkit.Must(strconv.Atoi(strings.TrimSpace(get("/proc/sys/fs/inotify/max_queued_events"))))
	if limit > 1<<17 {
		t.Skip("the kernel's queue is too long to fill quickly")
	}
	run(t, func(l *uv.Loop, tk *uv.Task) {
		putAll("busy/0", "busy/1", "tree/sub/gone", "tree/kept", "file", "replaced")
		logs := map[string]*log{}
		for _, name := range []string{"busy", "tree", "file", "replaced"} {
			logs[name] = &log{loop: l, task: tk}
			defer testkit.Must(uvfs.WatchTree(l, name, logs[name].add)).Close()
		}
		for i := range limit { // in turns, or the kernel would merge them
			check(os.Chmod(fmt.Sprint("busy/", i%2), 0o600))
		}
		check(os.Remove("tree/sub/gone"))
		putAll("tree/new/file", "tree/kept", "file", "next")
		check(os.Rename("next", "replaced"))

		assert.Equal(t, []string{"missed tree", "change kept", "rename new", "rename new/file", "change sub", "rename sub/gone"}, logs["tree"].take())
		assert.Equal(t, []string{"missed file", "change file"}, logs["file"].take())
		assert.Equal(t, []string{"missed replaced", "rename replaced"}, logs["replaced"].take())
		put("tree/new/file", "x")
		put("replaced", "x")
		assert.Equal(t, []string{"change new/file"}, logs["tree"].take())
		assert.Equal(t, []string{"change replaced"}, logs["replaced"].take())
	})
}

func TestEachEventIsACallbackOfItsOwn(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		g := &log{loop: l, task: tk}
		l.OnUncaught(func(error) { g.events = append(g.events, "uncaught") })
		defer testkit.Must(uvfs.Watch(l, ".", func(e uvfs.Event) {
			g.add(e)
			if e.Name == "b" {
				panic("on purpose")
			}
			l.NextTick(func() { g.events = append(g.events, "tick") })
		})).Close()
		putAll("a", "b", "c")
		assert.Equal(t, []string{"rename a", "tick", "rename b", "uncaught", "rename c", "tick"}, g.take())
	})
}

func TestWatchersOfOneFolderAreIndependent(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		putAll("dir/a")
		g := &log{loop: l, task: tk}
		defer testkit.Must(uvfs.Watch(l, "dir", g.add)).Close()
		testkit.Must(uvfs.Watch(l, "dir", g.add)).Close()
		testkit.Must(uvfs.Watch(l, "dir/a", g.add)).Close()
		put("dir/a", "x")
		assert.Equal(t, []string{"change a"}, g.take())
	})
}

func TestAFolderThatWasAwayWhenItsEventCameIsListedAgain(t *testing.T) {
	for _, moved := range []string{"top", "top/sub"} {
		run(t, func(l *uv.Loop, tk *uv.Task) {
			putAll("top/sub/old")
			g := &log{loop: l, task: tk}
			w := testkit.Must(uvfs.WatchTree(l, "top", g.add))
			defer w.Close()
			var remove func()
			remove = w.OnChange(func(uvfs.Event) {
				remove()
				check(os.Rename("away", moved))
			})
			check(os.Mkdir("top/sub/new", 0o700))
			check(os.Rename(moved, "away"))
			g.take()
			g.take() // the move back may have come in the last poll
			put("top/sub/new/file", "")
			assert.Equal(t, []string{"rename sub/new/file"}, g.take())
		})
	}
}

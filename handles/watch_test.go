package handles_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

func TestFSEvent(t *testing.T) {
	loop, dir := testkit.NewLoop(t), t.TempDir()
	watcher, seen := must(handles.NewFSEvent(loop)), map[string]handles.Changes{}
	record := func(name string, changes handles.Changes, err error) {
		assert.NoError(t, err)
		seen[name] |= changes
	}
	assert.ErrorIs(t, watcher.Start(filepath.Join(dir, "missing"), false, record), fs.ErrNotExist)
	assert.ErrorIs(t, watcher.Start(dir+"\x00", false, record), libuv.EINVAL)
	if !testkit.Windows && runtime.GOOS != "darwin" {
		assert.ErrorIs(t, watcher.Start(dir, true, record), errors.ErrUnsupported)
	}
	require.NoError(t, watcher.Start(dir, false, record))
	assert.Equal(t, dir, must(watcher.Path()))

	require.NoError(t, os.WriteFile(filepath.Join(dir, "new"), []byte("x"), 0o600))
	testkit.Until(t, loop, func() bool { return seen["new"]&handles.Changed != 0 })
	assert.Equal(t, map[string]handles.Changes{"new": handles.Renamed | handles.Changed}, seen)
	require.NoError(t, watcher.Stop())
	assert.ErrorIs(t, testkit.ErrorOf(watcher.Path()), libuv.EINVAL)
}

func TestFSPoll(t *testing.T) {
	loop, path := testkit.NewLoop(t), filepath.Join(t.TempDir(), "file")
	poll, calls := must(handles.NewFSPoll(loop)), 0
	var previous, current fs.FileInfo
	var failure error
	next := func() {
		calls = 0
		testkit.Until(t, loop, func() bool { return calls > 0 })
		assert.Equal(t, 1, calls)
	}
	// Every start but the last is stopped with its stat in flight.
	for range 5 {
		require.NoError(t, poll.Stop())
		require.NoError(t, poll.Start(path, time.Millisecond, func(p, c fs.FileInfo, err error) {
			previous, current, failure, calls = p, c, err, calls+1
		}))
	}
	assert.True(t, poll.IsActive())
	assert.Equal(t, path, must(poll.Path()))
	next()
	assert.ErrorIs(t, failure, fs.ErrNotExist)
	assert.Nil(t, previous)
	assert.Nil(t, current)

	replace := func(content string) {
		require.NoError(t, os.WriteFile(path+"~", []byte(content), 0o600))
		// Windows refuses while a stat has the file open.
		require.Eventually(t, func() bool { return os.Rename(path+"~", path) == nil }, time.Minute, time.Millisecond)
		next()
	}
	replace("a")
	replace("abc")
	require.NoError(t, failure)
	assert.Equal(t, [2]int64{1, 3}, [2]int64{previous.Size(), current.Size()})

	var visible []libuv.Handle
	require.NoError(t, loop.Walk(func(h libuv.Handle) { visible = append(visible, h) }))
	assert.Equal(t, []libuv.Handle{poll}, visible)
	require.NoError(t, poll.Unref())
	assert.False(t, testkit.Run(t, loop))
	require.NoError(t, poll.Ref())
	assert.True(t, loop.Alive())
	require.NoError(t, poll.Stop())
	assert.False(t, poll.IsActive())
	assert.ErrorIs(t, testkit.ErrorOf(poll.Path()), libuv.EINVAL)
}

package uvfs_test

import (
	"os"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
)

func TestRemoveAllWhileAFolderAndALinkChangePlaces(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		check(os.Mkdir("keep", 0o700))
		put("keep/file", "")
		for range 50 {
			check(os.MkdirAll("tree/dir/sub", 0o700))
			put("tree/dir/file", "")
			check(os.Symlink("../keep", "tree/link"))
			var over atomic.Bool
			swapping, stopped := make(chan struct{}), make(chan struct{})
			go func() {
				defer close(stopped)
				close(swapping)
				for !over.Load() {
					_ = unix.Renameat2(unix.AT_FDCWD, "tree/dir", unix.AT_FDCWD, "tree/link", unix.RENAME_EXCHANGE)
				}
			}()
			<-swapping
			err := failure(tk, uvfs.RemoveAll(l, "tree"))
			over.Store(true)
			<-stopped
			assert.NoError(t, err)
			assert.NoDirExists(t, "tree")
			assert.FileExists(t, "keep/file")
		}
	})
}

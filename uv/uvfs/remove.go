package uvfs

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/uv"
)

var errNotRemovable = refuse(libuv.EINVAL, "the root, and a name that ends in . or .., are never removed")

// RemoveAll removes a file, or a folder with all that it holds. A name that does not
// exist is no error. It stops at the first entry that it cannot remove.
//
// It removes symbolic links and never what they point to, even if one takes a folder's
// place meanwhile. Links in name itself are followed, except for the last element.
func RemoveAll(l *uv.Loop, name string) *uv.Promise[struct{}] {
	return removeAll(context.Background(), l, "uvfs.RemoveAll", name)
}

// RemoveAllContext is [RemoveAll] that gives up when ctx ends.
func RemoveAllContext(ctx context.Context, l *uv.Loop, name string) *uv.Promise[struct{}] {
	return removeAll(ctx, l, "uvfs.RemoveAllContext", name)
}

func removeAll(ctx context.Context, l *uv.Loop, caller, name string) *uv.Promise[struct{}] {
	return work(ctx, l, caller, func(ctx context.Context) error {
		trimmed := strings.TrimRightFunc(name, isSeparator) // or the system would follow a link
		if base := filepath.Base(name); name != "" && (trimmed == filepath.VolumeName(name) || base == "." || base == "..") {
			return pathError("remove", name, errNotRemovable)
		}
		if err := native.CheckText("remove", name); err != nil {
			return pathError("remove", name, err)
		}
		return removeTree(ctx, trimmed)
	})
}

package uvfs

import (
	"cmp"
	"context"
	"io/fs"
	"slices"

	"github.com/go-libuv/libuv/uv"
)

// WriteFile replaces a file's content, or makes the file with mode perm, less the
// umask. A failure, such as a full disk, may leave part of the data in it. The data is
// copied, so it may be reused at once.
//
// A loop's calls of WriteFile and [AppendFile] with one name take effect in their order.
func WriteFile(l *uv.Loop, name string, data []byte, perm fs.FileMode) *uv.Promise[struct{}] {
	return writeFile(context.Background(), l, "uvfs.WriteFile", name, slices.Clone(data), replacing, perm)
}

// WriteFileBorrowed is [WriteFile] without the copy: data must not change until the
// promise has settled, or the loop has ended.
func WriteFileBorrowed(l *uv.Loop, name string, data []byte, perm fs.FileMode) *uv.Promise[struct{}] {
	return writeFile(context.Background(), l, "uvfs.WriteFileBorrowed", name, data, replacing, perm)
}

// WriteFileContext is [WriteFile] that gives up when ctx ends.
func WriteFileContext(ctx context.Context, l *uv.Loop, name string, data []byte, perm fs.FileMode) *uv.Promise[struct{}] {
	return writeFile(ctx, l, "uvfs.WriteFileContext", name, slices.Clone(data), replacing, perm)
}

// AppendFile is [WriteFile] that adds to the end of the file.
func AppendFile(l *uv.Loop, name string, data []byte, perm fs.FileMode) *uv.Promise[struct{}] {
	return writeFile(context.Background(), l, "uvfs.AppendFile", name, slices.Clone(data), appending, perm)
}

// AppendFileContext is [AppendFile] that gives up when ctx ends.
func AppendFileContext(ctx context.Context, l *uv.Loop, name string, data []byte, perm fs.FileMode) *uv.Promise[struct{}] {
	return writeFile(ctx, l, "uvfs.AppendFileContext", name, slices.Clone(data), appending, perm)
}

// wholeWrites has a File for each name with calls of writeFile under way, which keeps them
// in order. Side by side, two would leave a mixture of their data.
type wholeWrites map[string]*File

// writeFile takes one job, unless the file is not ready.
func writeFile(ctx context.Context, l *uv.Loop, caller, name string, data []byte, flags int, perm fs.FileMode) *uv.Promise[struct{}] {
	promise, settle := promised[struct{}](l, caller)
	requireContext(ctx, caller)
	byName := uv.Shared[wholeWrites](l)
	if *byName == nil {
		*byName = wholeWrites{}
	}
	f := (*byName)[name]
	if f == nil {
		f = newFile(l, name)
		(*byName)[name] = f
	}
	t, opened := &transfer{ctx: ctx, data: data, from: current}, false
	op := &operation{verb: "open", effect: changes, ctx: ctx}
	op.perform = func() error {
		if !opened {
			_ = f.closeNow() // it is still open only if an earlier write was given up
			f.raw.Store(nil)
			if err := f.open(flags, perm); err != nil {
				return err
			}
			op.verb, opened = "write", true
		}
		err := f.withRaw(t.write)
		if wouldBlock(err) {
			return err
		}
		return cmp.Or(err, pathError("close", name, f.closeNow()))
	}
	op.settle = func(err error) {
		if f.inOrder.isIdle() {
			_ = f.closeInTurn()
			f.release()
			delete(*byName, name)
		}
		settle(struct{}{}, err)
	}
	f.inOrder.add(op)
	return promise
}

package uvfs

import (
	"cmp"
	"context"
	"io/fs"
	"os"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
)

var (
	errNotRegular = refuse(libuv.EINVAL, "only regular files can be copied; pipe streams for others")
	errSameFile   = refuse(libuv.EINVAL, "both names are the same file")
)

// CopyFile gives newName the content and the permissions of oldName. Both must be
// regular files, if newName exists. If the copying fails part way, or the loop stops,
// newName is removed, so that a part cannot pass for the whole.
func CopyFile(l *uv.Loop, oldName, newName string) *uv.Promise[struct{}] {
	return startCopy(context.Background(), l, "uvfs.CopyFile", oldName, newName)
}

// CopyFileContext is [CopyFile] that gives up when ctx ends.
func CopyFileContext(ctx context.Context, l *uv.Loop, oldName, newName string) *uv.Promise[struct{}] {
	return startCopy(ctx, l, "uvfs.CopyFileContext", oldName, newName)
}

func startCopy(ctx context.Context, l *uv.Loop, caller, oldName, newName string) *uv.Promise[struct{}] {
	return work(ctx, l, caller, func(ctx context.Context) error {
		return linkError("copy", oldName, newName, copyFile(ctx, oldName, newName))
	})
}

// copyFile does without uv_fs_copyfile, which trusts the stated size: it copies nothing
// from /proc, and never returns if the file shrinks.
func copyFile(ctx context.Context, oldName, newName string) (err error) {
	src, from, err := openRegular(oldName, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer func() { _ = src.Close().Run() }()
	dst, to, err := openRegular(newName, os.O_WRONLY|os.O_CREATE, from.Mode().Perm())
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, dst.Close().Run()) }()
	if SameFile(from, to) {
		return errSameFile
	}
	if to.Mode() != from.Mode().Perm() {
		err = dst.Chmod(from.Mode().Perm()).Run()
	}
	if err == nil && to.Size() > 0 {
		err = dst.Truncate(0).Run()
	}
	if err != nil {
		return err
	}
	err = copyContent(ctx, dst, src, from.Size())
	if err != nil {
		if partial, err := reqs.Realpath(newName).Run(); err == nil {
			_ = reqs.Unlink(partial).Run()
		}
	}
	return err
}

func openRegular(name string, flags int, perm fs.FileMode) (reqs.File, fs.FileInfo, error) {
	file, err := reqs.Open(name, flags|withoutWaiting, perm).Run()
	if err != nil {
		return file, nil, err
	}
	info, err := file.Stat().Run()
	switch {
	case err != nil:
	case info.IsDir():
		err = libuv.EISDIR
	case !info.Mode().IsRegular():
		err = errNotRegular
	default:
		return file, info, nil
	}
	_ = file.Close().Run()
	return file, nil, err
}

func copyContent(ctx context.Context, dst, src reqs.File, stated int64) error {
	var copied int64
	for n := 1; n > 0 && copied < stated; copied += int64(n) {
		err := context.Cause(ctx)
		if err == nil {
			n, err = src.SendTo(dst, copied, int(min(stated-copied, largestCall))).Run()
		}
		if err != nil {
			return err
		}
	}
	// The kernel may not send what lies past the stated size.
	for buffer := make([]byte, 1); ; {
		n, err := src.Read(copied, buffer).Run()
		if err != nil || n == 0 {
			return err
		}
		n, err = dst.Write(copied, buffer[:n]).Run()
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
		copied += int64(n)
		if len(buffer) < leastPiece {
			buffer = make([]byte, leastPiece)
		}
	}
}

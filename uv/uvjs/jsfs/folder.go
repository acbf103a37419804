package jsfs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
)

// maxFileSize is the size of the largest file that readFile takes from a folder, as in Node.
const maxFileSize = 1<<31 - 1

var (
	errOutside    = errors.New("the path leads out of the granted folder")
	errNotRegular = errors.New("not a regular file")
)

// A folder is a disk that a script cannot leave. libuv has no calls that are relative to an open
// folder, and checking a path before using it would race with a rename. So these calls go to an
// os.Root or an fs.FS, in order on a lane.
type folder struct {
	ctx   context.Context // of the runtime
	lane  *uv.Lane
	files fs.FS
	root  *os.Root // nil if the folder is read-only
}

// inside turns a script's path into a name of package fs. The folder is the script's root and
// its working directory.
func inside(name string) (string, error) {
	if name == "" {
		return "", libuv.ENOENT
	}
	name = path.Clean(strings.TrimLeft(filepath.ToSlash(name), "/"))
	if !fs.ValidPath(name) {
		return "", errOutside
	}
	return name, nil
}

func query[T any](ctx context.Context, f folder, name string, fn func(fs.FS, string) (T, error)) *uv.Promise[T] {
	return uv.GoOn(ctx, f.lane, func(context.Context) (zero T, _ error) {
		name, err := inside(name)
		if err != nil {
			return zero, err
		}
		return fn(f.files, name)
	})
}

func (f folder) change(ctx context.Context, name string, fn func(name string) error) done {
	return query(ctx, f, name, func(_ fs.FS, name string) (struct{}, error) {
		if f.root == nil {
			return struct{}{}, libuv.EROFS
		}
		return struct{}{}, fn(name)
	})
}

func (f folder) changePair(ctx context.Context, from, to string, fn func(from, to string) error) done {
	return f.change(ctx, from, func(from string) error {
		to, err := inside(to)
		if err != nil {
			return err
		}
		return fn(from, to)
	})
}

// statRegular refuses a FIFO or a device, which could hold up the lane for ever.
func statRegular(files fs.FS, name string) (fs.FileInfo, error) {
	info, err := fs.Stat(files, name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, libuv.EISDIR
	case !info.Mode().IsRegular():
		return nil, errNotRegular
	}
	return info, nil
}

func (f folder) readFile(ctx context.Context, name string) *uv.Promise[[]byte] {
	return query(ctx, f, name, func(files fs.FS, name string) ([]byte, error) {
		info, err := statRegular(files, name)
		if err != nil {
			return nil, err
		}
		if info.Size() > maxFileSize {
			return nil, libuv.EFBIG
		}
		return fs.ReadFile(files, name)
	})
}

func (f folder) write(name string, content io.Reader, flags int, perm fs.FileMode) error {
	if _, err := statRegular(f.files, name); errors.Is(err, errNotRegular) {
		return err
	}
	file, err := f.root.OpenFile(name, flags, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Close())
}

func (f folder) writeFile(ctx context.Context, name string, data []byte, flags int, perm fs.FileMode) done {
	return f.change(ctx, name, func(name string) error { return f.write(name, bytes.NewReader(data), flags, perm) })
}

func (f folder) copyFile(ctx context.Context, from, to string) done {
	return f.changePair(ctx, from, to, func(from, to string) error {
		info, err := statRegular(f.files, from)
		if err != nil {
			return err
		}
		if target, err := f.root.Stat(to); err == nil && os.SameFile(info, target) {
			return libuv.EINVAL // as from uvfs.CopyFile; opening the target would empty the source
		}
		source, err := f.root.Open(from)
		if err != nil {
			return err
		}
		defer source.Close()
		if err := f.write(to, source, writeFlags["w"], info.Mode().Perm()); err != nil {
			return err
		}
		return f.root.Chmod(to, info.Mode().Perm()) // a target that existed has kept its own
	})
}

// access goes by the owner's permissions, as neither kind of folder can ask the system.
func (f folder) access(name string, mode reqs.AccessMode) done {
	return query(f.ctx, f, name, func(files fs.FS, name string) (none struct{}, _ error) {
		info, err := fs.Stat(files, name)
		switch {
		case err != nil:
			return none, err
		case mode&reqs.CanWrite != 0 && f.root == nil:
			return none, libuv.EROFS
		case mode&^reqs.AccessMode(info.Mode().Perm()>>6) != 0:
			return none, libuv.EACCES
		}
		return none, nil
	})
}

func (f folder) stat(name string) *uv.Promise[fs.FileInfo]  { return query(f.ctx, f, name, fs.Stat) }
func (f folder) lstat(name string) *uv.Promise[fs.FileInfo] { return query(f.ctx, f, name, fs.Lstat) }

func (f folder) readDir(name string) *uv.Promise[[]fs.DirEntry] {
	return query(f.ctx, f, name, func(files fs.FS, name string) ([]fs.DirEntry, error) {
		if info, err := fs.Stat(files, name); err == nil && !info.IsDir() {
			return nil, libuv.ENOTDIR // opening a FIFO would wait
		}
		return fs.ReadDir(files, name)
	})
}

func (f folder) mkdir(name string, perm fs.FileMode) done {
	return f.change(f.ctx, name, func(name string) error { return f.root.Mkdir(name, perm) })
}

func (f folder) mkdirAll(name string, perm fs.FileMode) done {
	return f.change(f.ctx, name, func(name string) error { return f.root.MkdirAll(name, perm) })
}

func (f folder) rename(from, to string) done { return f.changePair(f.ctx, from, to, f.root.Rename) }

// remove is one call on the lane, or it could remove what a later call has written.
func (f folder) remove(name string, isFolder bool) done {
	return f.change(f.ctx, name, func(name string) error {
		info, err := f.root.Lstat(name)
		if err != nil {
			return err
		}
		if err := checkKind(info, isFolder); err != nil {
			return err
		}
		return f.root.Remove(name)
	})
}

func (f folder) removeAll(ctx context.Context, name string) done {
	return f.change(ctx, name, f.root.RemoveAll)
}

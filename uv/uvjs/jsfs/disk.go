package jsfs

import (
	"cmp"
	"context"
	"io/fs"
	"os"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
)

// done is the promise of a call with no result.
type done = *uv.Promise[struct{}]

// A disk is the files that a grant reaches. Its names are the script's own.
type disk interface {
	readFile(ctx context.Context, name string) *uv.Promise[[]byte]
	// writeFile takes the flags of os.OpenFile, and data that nobody changes afterwards.
	writeFile(ctx context.Context, name string, data []byte, flags int, perm fs.FileMode) done
	stat(name string) *uv.Promise[fs.FileInfo]
	lstat(name string) *uv.Promise[fs.FileInfo]
	access(name string, mode reqs.AccessMode) done
	readDir(name string) *uv.Promise[[]fs.DirEntry]
	mkdir(name string, perm fs.FileMode) done
	mkdirAll(name string, perm fs.FileMode) done
	rename(from, to string) done
	copyFile(ctx context.Context, from, to string) done
	// remove removes only the kind of entry that the script means.
	remove(name string, isFolder bool) done
	removeAll(ctx context.Context, name string) done
}

// checkKind returns the error of unlink for a folder, or of rmdir for anything else.
func checkKind(info fs.FileInfo, wantsFolder bool) error {
	switch {
	case info.IsDir() == wantsFolder:
		return nil
	case wantsFolder:
		return libuv.ENOTDIR
	default:
		return libuv.EISDIR
	}
}

// wholeDisk is every file of the process.
type wholeDisk struct{ l *uv.Loop }

func (d wholeDisk) readFile(ctx context.Context, name string) *uv.Promise[[]byte] {
	return uvfs.ReadFileContext(ctx, d.l, name)
}

func (d wholeDisk) writeFile(ctx context.Context, name string, data []byte, flags int, perm fs.FileMode) done {
	switch {
	case flags&os.O_EXCL != 0:
		return d.l.Async(func(t *uv.Task) error {
			file, err := uvfs.OpenFile(d.l, name, flags, perm).Await(t)
			if err != nil {
				return err
			}
			_, err = file.WriteBorrowed(data).Await(t)
			_, closeErr := file.Close().Await(t)
			return cmp.Or(err, closeErr)
		})
	case flags&os.O_APPEND != 0:
		return uvfs.AppendFileContext(ctx, d.l, name, data, perm)
	default:
		return uvfs.WriteFileContext(ctx, d.l, name, data, perm)
	}
}

func (d wholeDisk) stat(name string) *uv.Promise[fs.FileInfo]  { return uvfs.Stat(d.l, name) }
func (d wholeDisk) lstat(name string) *uv.Promise[fs.FileInfo] { return uvfs.Lstat(d.l, name) }
func (d wholeDisk) access(name string, mode reqs.AccessMode) done {
	return uvfs.Access(d.l, name, mode)
}
func (d wholeDisk) readDir(name string) *uv.Promise[[]fs.DirEntry] { return uvfs.ReadDir(d.l, name) }
func (d wholeDisk) mkdir(name string, perm fs.FileMode) done       { return uvfs.Mkdir(d.l, name, perm) }
func (d wholeDisk) mkdirAll(name string, perm fs.FileMode) done {
	return uvfs.MkdirAll(d.l, name, perm)
}
func (d wholeDisk) rename(from, to string) done { return uvfs.Rename(d.l, from, to) }

func (d wholeDisk) remove(name string, isFolder bool) done {
	return uv.ThenPromise(d.lstat(name), func(info fs.FileInfo) done {
		if err := checkKind(info, isFolder); err != nil {
			return uv.Rejected[struct{}](d.l, err)
		}
		return uvfs.Remove(d.l, name)
	})
}

func (d wholeDisk) copyFile(ctx context.Context, from, to string) done {
	return uvfs.CopyFileContext(ctx, d.l, from, to)
}

func (d wholeDisk) removeAll(ctx context.Context, name string) done {
	return uvfs.RemoveAllContext(ctx, d.l, name)
}

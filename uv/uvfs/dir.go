package uvfs

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
)

const separator = string(os.PathSeparator)

// isSeparator is for package strings. Windows has two.
func isSeparator(c rune) bool { return c == '/' || c == os.PathSeparator }

// within joins without cleaning, which would change what .. means after a link.
func within(dir, name string) string { return strings.TrimSuffix(dir, separator) + separator + name }

// ReadDir gives a folder's entries, sorted by name.
//
// The Info method of an entry is [Lstat]. In a task it suspends the task, and
// anywhere else it blocks.
func ReadDir(l *uv.Loop, name string) *uv.Promise[[]fs.DirEntry] {
	module.Own(l, "uvfs.ReadDir")
	promise, r := uv.WithResolvers[[]fs.DirEntry](l)
	done := func(found []reqs.DirEntry, err error) {
		switch {
		case err != nil:
			r.Reject(pathError("readdir", name, err))
		case slices.ContainsFunc(found, lacksType):
			r.Adopt(uv.Work(l, func(context.Context) ([]fs.DirEntry, error) { return entriesOf(l, name, found) }))
		default:
			entries, err := entriesOf(l, name, found)
			r.Settle(entries, err)
		}
	}
	if _, err := reqs.Scandir(name).Start(l.Raw(), done); err != nil {
		done(nil, err)
	}
	return promise
}

// readDir blocks.
func readDir(l *uv.Loop, name string) ([]fs.DirEntry, error) {
	found, err := reqs.Scandir(name).Run()
	if err != nil {
		return nil, pathError("readdir", name, err)
	}
	return entriesOf(l, name, found)
}

// lacksType reports whether the file system has left the type to be asked for.
func lacksType(entry reqs.DirEntry) bool { return entry.Type == fs.ModeIrregular }

// entriesOf blocks if an entry lacks its type.
func entriesOf(l *uv.Loop, name string, found []reqs.DirEntry) ([]fs.DirEntry, error) {
	dir, block, entries := &folder{l, name}, make([]dirEntry, len(found)), make([]fs.DirEntry, 0, len(found))
	for i, entry := range found {
		if lacksType(entry) {
			info, err := lstat(within(name, entry.Name))
			if errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err != nil {
				return nil, err
			}
			entry.Type = info.Mode().Type()
		}
		block[i] = dirEntry{dir, entry}
		entries = append(entries, &block[i])
	}
	return entries, nil
}

// lstat blocks.
func lstat(name string) (fs.FileInfo, error) {
	info, err := reqs.Lstat(name).Run()
	return info, pathError("lstat", name, err)
}

type folder struct {
	loop *uv.Loop
	name string
}

type dirEntry struct {
	in    *folder
	entry reqs.DirEntry
}

func (e *dirEntry) Name() string      { return e.entry.Name }
func (e *dirEntry) IsDir() bool       { return e.entry.Type.IsDir() }
func (e *dirEntry) Type() fs.FileMode { return e.entry.Type }
func (e *dirEntry) String() string    { return fs.FormatDirEntry(e) }

func (e *dirEntry) Info() (fs.FileInfo, error) {
	l, name := e.in.loop, within(e.in.name, e.entry.Name)
	if l.IsCurrent() && l.CurrentTask() != nil {
		return Lstat(l, name).Await(l.CurrentTask())
	}
	return lstat(name)
}

// Mkdir makes a folder with mode perm, less the umask.
func Mkdir(l *uv.Loop, name string, perm fs.FileMode) *uv.Promise[struct{}] {
	return act(l, "uvfs.Mkdir", "mkdir", name, reqs.Mkdir(name, perm))
}

// MkdirAll is [Mkdir] that makes the missing parents too. A folder that exists, or
// that somebody else makes meanwhile, is no error.
func MkdirAll(l *uv.Loop, name string, perm fs.FileMode) *uv.Promise[struct{}] {
	return work(context.Background(), l, "uvfs.MkdirAll", func(context.Context) error { return mkdirAll(name, perm) })
}

func mkdirAll(name string, perm fs.FileMode) error {
	err := reqs.Mkdir(name, perm).Run()
	if parent, _ := filepath.Split(strings.TrimRightFunc(name, isSeparator)); errors.Is(err, libuv.ENOENT) && parent != "" {
		if err := mkdirAll(parent, perm); err != nil {
			return err
		}
		err = reqs.Mkdir(name, perm).Run()
	}
	if err != nil { // which need not be EEXIST, as on a file system that is read-only
		if info, statErr := reqs.Stat(name).Run(); statErr == nil && info.IsDir() {
			return nil
		}
	}
	return pathError("mkdir", name, err)
}

// Remove removes a file, a symbolic link or an empty folder.
func Remove(l *uv.Loop, name string) *uv.Promise[struct{}] {
	return work(context.Background(), l, "uvfs.Remove", func(context.Context) error {
		err := reqs.Unlink(name).Run()
		if mayBeFolder(err) {
			if rmdirErr := reqs.Rmdir(name).Run(); !errors.Is(rmdirErr, libuv.ENOTDIR) {
				err = rmdirErr
			}
		}
		return pathError("remove", name, err)
	})
}

// mayBeFolder reports whether err is how some system refuses to unlink one.
func mayBeFolder(err error) bool { return errors.Is(err, libuv.EISDIR) || errors.Is(err, libuv.EPERM) }

package uvfs

import (
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/go-libuv/libuv/internal/filejob"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
)

// Stat describes a file, following symbolic links. The Sys method of the result
// returns a [*reqs.FileStat].
func Stat(l *uv.Loop, name string) *uv.Promise[fs.FileInfo] {
	return statOf(l, "uvfs.Stat", "stat", name, filejob.Stat)
}

// Lstat is [Stat] that describes a symbolic link itself.
func Lstat(l *uv.Loop, name string) *uv.Promise[fs.FileInfo] {
	return statOf(l, "uvfs.Lstat", "lstat", name, filejob.Lstat)
}

// statOf uses a transfer, which allocates less than a query of package reqs.
func statOf(l *uv.Loop, caller, op, name string, kind filejob.Kind) *uv.Promise[fs.FileInfo] {
	module.Own(l, caller)
	promise, r := uv.WithResolvers[fs.FileInfo](l)
	job := filejob.Job{Kind: kind, Path: name}
	err := job.Start(l.Raw(), func(result filejob.Result) {
		r.Settle(result.Info, pathError(op, name, errorOf(result.Status)))
	})
	if err != nil {
		r.Reject(pathError(op, name, err))
	}
	return promise
}

// SameFile reports whether two results of this package describe one file, which
// [os.SameFile] can tell only of its own.
func SameFile(a, b fs.FileInfo) bool {
	first, ours := a.Sys().(*reqs.FileStat)
	second, alsoOurs := b.Sys().(*reqs.FileStat)
	return ours && alsoOurs && first.Dev == second.Dev && first.Ino == second.Ino
}

// Statfs describes the file system that holds a file.
func Statfs(l *uv.Loop, name string) *uv.Promise[reqs.FSStat] {
	return query(l, "uvfs.Statfs", "statfs", name, reqs.Statfs(name))
}

// Access is rejected unless the process may use a file in the given ways. With
// zero for mode, it asks only that the file exists.
func Access(l *uv.Loop, name string, mode reqs.AccessMode) *uv.Promise[struct{}] {
	return act(l, "uvfs.Access", "access", name, reqs.Access(name, mode))
}

// Readlink gives the target of a symbolic link.
func Readlink(l *uv.Loop, name string) *uv.Promise[string] {
	return query(l, "uvfs.Readlink", "readlink", name, reqs.Readlink(name))
}

// Realpath gives a file's absolute name, with no symbolic links in it.
func Realpath(l *uv.Loop, name string) *uv.Promise[string] {
	return query(l, "uvfs.Realpath", "realpath", name, reqs.Realpath(name))
}

// Rename moves a file or a folder within its file system, and replaces a file
// that is at newName.
func Rename(l *uv.Loop, oldName, newName string) *uv.Promise[struct{}] {
	return actOnPair(l, "uvfs.Rename", "rename", oldName, newName, reqs.Rename(oldName, newName))
}

// Link makes newName a hard link to oldName.
func Link(l *uv.Loop, oldName, newName string) *uv.Promise[struct{}] {
	return actOnPair(l, "uvfs.Link", "link", oldName, newName, reqs.Link(oldName, newName))
}

// Symlink makes newName a symbolic link to oldName.
func Symlink(l *uv.Loop, oldName, newName string) *uv.Promise[struct{}] {
	return actOnPair(l, "uvfs.Symlink", "symlink", oldName, newName, reqs.Symlink(oldName, newName, linkFlags(oldName, newName)))
}

// linkFlags looks at the target on Windows, where a link to a folder is of another kind.
func linkFlags(target, link string) reqs.SymlinkFlags {
	if runtime.GOOS != "windows" {
		return 0
	}
	if filepath.VolumeName(target) == "" && strings.IndexFunc(target, isSeparator) != 0 {
		target = filepath.Join(filepath.Dir(link), target)
	}
	if info, err := reqs.Stat(target).Run(); err == nil && info.IsDir() {
		return reqs.SymlinkDir
	}
	return 0
}

// Chmod sets a file's permissions, and its setuid, setgid and sticky bits.
func Chmod(l *uv.Loop, name string, mode fs.FileMode) *uv.Promise[struct{}] {
	return act(l, "uvfs.Chmod", "chmod", name, reqs.Chmod(name, mode))
}

// Chown sets a file's owner and group. An id of -1 is left as it is.
func Chown(l *uv.Loop, name string, uid, gid int) *uv.Promise[struct{}] {
	return act(l, "uvfs.Chown", "chown", name, reqs.Chown(name, uid, gid))
}

// Lchown is [Chown] for a symbolic link itself.
func Lchown(l *uv.Loop, name string, uid, gid int) *uv.Promise[struct{}] {
	return act(l, "uvfs.Lchown", "lchown", name, reqs.Lchown(name, uid, gid))
}

// Chtimes sets a file's times, as exactly as its file system keeps them. A zero time is
// left as it is.
func Chtimes(l *uv.Loop, name string, accessed, modified time.Time) *uv.Promise[struct{}] {
	return act(l, "uvfs.Chtimes", "chtimes", name, reqs.Utime(name, accessed, modified))
}

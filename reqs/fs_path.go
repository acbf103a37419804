package reqs

// #include "uv.h"
import "C"

import (
	"errors"
	"io/fs"
	"math"
	"runtime"
	"unsafe"

	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
)

// FileStat is a uv_stat_t: what the Sys method of this module's [fs.FileInfo]
// points to. Its fields are:
//
//	Dev, Ino, Rdev, Mode, Nlink, UID, GID, Flags, Gen uint64
//	Size, BlockSize, Blocks                           int64
//	Accessed, Modified, Changed, Born                 time.Time
type FileStat = native.FileStat

func infoOf(req *C.uv_fs_t, path string) fs.FileInfo {
	return native.FileInfo(path, unsafe.Pointer(&req.statbuf))
}

func textOf(req *C.uv_fs_t, _ string) string { return C.GoString((*C.char)(req.ptr)) }

func modeOf(mode fs.FileMode) C.int { return C.int(native.Permissions(mode)) }

// Stat wraps uv_fs_stat.
func Stat(path string) Query[fs.FileInfo] {
	return Query[fs.FileInfo]{onPath("uv_fs_stat", path, func(c call) C.int {
		return C.uv_fs_stat(c.loop, c.req, c.path, c.cb)
	}), infoOf}
}

// Lstat wraps uv_fs_lstat. It describes a symbolic link itself.
func Lstat(path string) Query[fs.FileInfo] {
	return Query[fs.FileInfo]{onPath("uv_fs_lstat", path, func(c call) C.int {
		return C.uv_fs_lstat(c.loop, c.req, c.path, c.cb)
	}), infoOf}
}

// Readlink wraps uv_fs_readlink.
func Readlink(path string) Query[string] {
	return Query[string]{onPath("uv_fs_readlink", path, func(c call) C.int {
		return C.uv_fs_readlink(c.loop, c.req, c.path, c.cb)
	}), textOf}
}

// Realpath wraps uv_fs_realpath.
func Realpath(path string) Query[string] {
	return Query[string]{onPath("uv_fs_realpath", path, func(c call) C.int {
		return C.uv_fs_realpath(c.loop, c.req, c.path, c.cb)
	}), textOf}
}

// FSStat is a uv_statfs_t.
type FSStat struct {
	Type, BlockSize                     uint64
	Blocks, FreeBlocks, AvailableBlocks uint64
	Files, FreeFiles                    uint64
}

func fsStatOf(req *C.uv_fs_t, _ string) FSStat {
	s := (*C.uv_statfs_t)(req.ptr)
	return FSStat{
		uint64(s.f_type), uint64(s.f_bsize),
		uint64(s.f_blocks), uint64(s.f_bfree), uint64(s.f_bavail),
		uint64(s.f_files), uint64(s.f_ffree),
	}
}

// Statfs wraps uv_fs_statfs.
func Statfs(path string) Query[FSStat] {
	return Query[FSStat]{onPath("uv_fs_statfs", path, func(c call) C.int {
		return C.uv_fs_statfs(c.loop, c.req, c.path, c.cb)
	}), fsStatOf}
}

// AccessMode is what [Access] asks about. Zero asks whether the file exists.
type AccessMode int

// The access modes, which can be combined.
const (
	CanExecute AccessMode = 1 << iota
	CanWrite
	CanRead
)

// Access wraps uv_fs_access.
func Access(path string, mode AccessMode) Action {
	return Action{onPath("uv_fs_access", path, func(c call) C.int {
		return C.uv_fs_access(c.loop, c.req, c.path, C.int(mode), c.cb)
	})}
}

// Unlink wraps uv_fs_unlink.
func Unlink(path string) Action {
	return Action{onPath("uv_fs_unlink", path, func(c call) C.int {
		return C.uv_fs_unlink(c.loop, c.req, c.path, c.cb)
	})}
}

// Rename wraps uv_fs_rename.
func Rename(path, newPath string) Action {
	return Action{onPaths("uv_fs_rename", path, newPath, func(c call) C.int {
		return C.uv_fs_rename(c.loop, c.req, c.path, c.newPath, c.cb)
	})}
}

// Link wraps uv_fs_link.
func Link(path, newPath string) Action {
	return Action{onPaths("uv_fs_link", path, newPath, func(c call) C.int {
		return C.uv_fs_link(c.loop, c.req, c.path, c.newPath, c.cb)
	})}
}

// SymlinkFlags matter only on Windows.
type SymlinkFlags int

// The flags of [Symlink].
const (
	SymlinkDir      SymlinkFlags = C.UV_FS_SYMLINK_DIR
	SymlinkJunction SymlinkFlags = C.UV_FS_SYMLINK_JUNCTION
)

// Symlink wraps uv_fs_symlink.
func Symlink(target, link string, flags SymlinkFlags) Action {
	return Action{onPaths("uv_fs_symlink", target, link, func(c call) C.int {
		return C.uv_fs_symlink(c.loop, c.req, c.path, c.newPath, C.int(flags), c.cb)
	})}
}

// CopyFlags change how [CopyFile] copies.
type CopyFlags int

const (
	// CopyExclusive fails if the destination exists.
	CopyExclusive CopyFlags = C.UV_FS_COPYFILE_EXCL
	// CopyClone shares the blocks, where the file system can.
	CopyClone CopyFlags = C.UV_FS_COPYFILE_FICLONE
	// CopyCloneOnly fails where it cannot.
	CopyCloneOnly CopyFlags = C.UV_FS_COPYFILE_FICLONE_FORCE
)

// CopyFile wraps uv_fs_copyfile.
func CopyFile(path, newPath string, flags CopyFlags) Action {
	return Action{onPaths("uv_fs_copyfile", path, newPath, func(c call) C.int {
		return C.uv_fs_copyfile(c.loop, c.req, c.path, c.newPath, C.int(flags), c.cb)
	})}
}

// Chmod wraps uv_fs_chmod.
func Chmod(path string, mode fs.FileMode) Action {
	return Action{onPath("uv_fs_chmod", path, func(c call) C.int {
		return C.uv_fs_chmod(c.loop, c.req, c.path, modeOf(mode), c.cb)
	})}
}

// Chown wraps uv_fs_chown. An id of -1 is left as it is.
func Chown(path string, uid, gid int) Action {
	return withOwner(onPath("uv_fs_chown", path, func(c call) C.int {
		return C.uv_fs_chown(c.loop, c.req, c.path, C.uv_uid_t(uid), C.uv_gid_t(gid), c.cb)
	}), uid, gid)
}

// Lchown wraps uv_fs_lchown. It is [Chown] for a symbolic link itself.
func Lchown(path string, uid, gid int) Action {
	return withOwner(onPath("uv_fs_lchown", path, func(c call) C.int {
		return C.uv_fs_lchown(c.loop, c.req, c.path, C.uv_uid_t(uid), C.uv_gid_t(gid), c.cb)
	}), uid, gid)
}

var errOwnerOutOfRange = errors.New("the id of a user or a group must fit in 32 bits")

// withOwner refuses an id that would wrap around, perhaps to root's. It refuses any on
// Windows, where libuv would do nothing and report success.
func withOwner(o operation, uid, gid int) Action {
	switch {
	case runtime.GOOS == "windows":
		o.refusal = uverr.Unsupported(o.op, "numeric owners")
	case min(uid, gid) < math.MinInt32 || int64(max(uid, gid)) > math.MaxUint32:
		o.refusal = uverr.At(uverr.Refuse(o.op, errOwnerOutOfRange), o.subject())
	}
	return Action{o}
}

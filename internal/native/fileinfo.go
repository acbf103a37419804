package native

// #include "uv.h"
import "C"

import (
	"io/fs"
	"path/filepath"
	"syscall"
	"time"
	"unsafe"
)

// FileStat is a uv_stat_t.
type FileStat struct {
	Dev, Ino, Rdev    uint64
	Mode              uint64 // as in C; [fs.FileInfo] has Go's form
	Nlink             uint64
	UID, GID          uint64
	Size              int64
	BlockSize, Blocks int64
	Flags, Gen        uint64

	Accessed, Modified, Changed, Born time.Time
}

type fileInfo struct {
	path string
	stat FileStat
}

// FileInfo converts a uv_stat_t*. The Sys method of the result returns a
// [*FileStat].
func FileInfo(path string, stat unsafe.Pointer) fs.FileInfo {
	s := (*C.uv_stat_t)(stat)
	return &fileInfo{path, FileStat{
		Dev: uint64(s.st_dev), Ino: uint64(s.st_ino), Rdev: uint64(s.st_rdev),
		Mode: uint64(s.st_mode), Nlink: uint64(s.st_nlink),
		UID: uint64(s.st_uid), GID: uint64(s.st_gid),
		Size: int64(s.st_size), BlockSize: int64(s.st_blksize), Blocks: int64(s.st_blocks),
		Flags: uint64(s.st_flags), Gen: uint64(s.st_gen),
		Accessed: timeOf(s.st_atim), Modified: timeOf(s.st_mtim),
		Changed: timeOf(s.st_ctim), Born: timeOf(s.st_birthtim),
	}}
}

func timeOf(t C.uv_timespec_t) time.Time { return time.Unix(int64(t.tv_sec), int64(t.tv_nsec)) }

func (f *fileInfo) Name() string       { return filepath.Base(f.path) }
func (f *fileInfo) Size() int64        { return f.stat.Size }
func (f *fileInfo) ModTime() time.Time { return f.stat.Modified }
func (f *fileInfo) IsDir() bool        { return f.Mode().IsDir() }
func (f *fileInfo) Sys() any           { return &f.stat }

func (f *fileInfo) Mode() fs.FileMode {
	mode := fs.FileMode(f.stat.Mode) & fs.ModePerm
	switch f.stat.Mode & syscall.S_IFMT {
	case syscall.S_IFDIR:
		mode |= fs.ModeDir
	case syscall.S_IFLNK:
		mode |= fs.ModeSymlink
	case syscall.S_IFIFO:
		mode |= fs.ModeNamedPipe
	case syscall.S_IFSOCK:
		mode |= fs.ModeSocket
	case syscall.S_IFBLK:
		mode |= fs.ModeDevice
	case syscall.S_IFCHR:
		mode |= fs.ModeDevice | fs.ModeCharDevice
	}
	for _, special := range specialModes {
		if f.stat.Mode&special.native != 0 {
			mode |= special.mode
		}
	}
	return mode
}

var specialModes = [...]struct {
	native uint64
	mode   fs.FileMode
}{{syscall.S_ISUID, fs.ModeSetuid}, {syscall.S_ISGID, fs.ModeSetgid}, {syscall.S_ISVTX, fs.ModeSticky}}

// Permissions converts the permission bits of a mode to C's.
func Permissions(mode fs.FileMode) int {
	bits := uint64(mode.Perm())
	for _, special := range specialModes {
		if mode&special.mode != 0 {
			bits |= special.native
		}
	}
	return int(bits)
}

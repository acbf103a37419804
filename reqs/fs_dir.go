package reqs

/*
#cgo noescape uv_fs_scandir_next
#cgo nocallback uv_fs_scandir_next
#include "uv.h"
*/
import "C"

import (
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/go-libuv/libuv/internal/uverr"
)

// Mkdir wraps uv_fs_mkdir.
func Mkdir(path string, mode fs.FileMode) Action {
	return Action{onPath("uv_fs_mkdir", path, func(c call) C.int {
		return C.uv_fs_mkdir(c.loop, c.req, c.path, modeOf(mode), c.cb)
	})}
}

// Rmdir wraps uv_fs_rmdir.
func Rmdir(path string) Action {
	return Action{onPath("uv_fs_rmdir", path, func(c call) C.int {
		return C.uv_fs_rmdir(c.loop, c.req, c.path, c.cb)
	})}
}

// Mkdtemp wraps uv_fs_mkdtemp. template ends in XXXXXX, and the result is the
// path that was chosen.
func Mkdtemp(template string) Query[string] {
	return Query[string]{onPath("uv_fs_mkdtemp", template, func(c call) C.int {
		return C.uv_fs_mkdtemp(c.loop, c.req, c.path, c.cb)
	}), func(req *C.uv_fs_t, _ string) string { return C.GoString(req.path) }}
}

// A DirEntry is a uv_dirent_t.
type DirEntry struct {
	Name string
	// Type has only type bits. It is [fs.ModeIrregular] if the file system does
	// not tell.
	Type fs.FileMode
}

var entryTypes = [...]fs.FileMode{
	C.UV_DIRENT_UNKNOWN: fs.ModeIrregular,
	C.UV_DIRENT_FILE:    0,
	C.UV_DIRENT_DIR:     fs.ModeDir,
	C.UV_DIRENT_LINK:    fs.ModeSymlink,
	C.UV_DIRENT_FIFO:    fs.ModeNamedPipe,
	C.UV_DIRENT_SOCKET:  fs.ModeSocket,
	C.UV_DIRENT_CHAR:    fs.ModeDevice | fs.ModeCharDevice,
	C.UV_DIRENT_BLOCK:   fs.ModeDevice,
}

func entryOf(entry *C.uv_dirent_t) DirEntry {
	return DirEntry{C.GoString(entry.name), entryTypes[entry._type]}
}

func scannedOf(req *C.uv_fs_t, _ string) []DirEntry {
	entries := make([]DirEntry, 0, req.result)
	for entry := new(C.uv_dirent_t); C.uv_fs_scandir_next(req, entry) == 0; {
		entries = append(entries, entryOf(entry))
	}
	if runtime.GOOS == "windows" { // where libuv keeps the file system's order
		slices.SortFunc(entries, func(a, b DirEntry) int { return strings.Compare(a.Name, b.Name) })
	}
	return entries
}

// Scandir wraps uv_fs_scandir. It gives every entry but . and .., sorted by name.
func Scandir(path string) Query[[]DirEntry] {
	return Query[[]DirEntry]{onPath("uv_fs_scandir", path, func(c call) C.int {
		return C.uv_fs_scandir(c.loop, c.req, c.path, 0, c.cb)
	}), scannedOf}
}

// A Dir is a uv_dir_t: an open directory, which its holder owns until
// [Dir.Close]. It takes one request at a time, and refuses more with EBUSY.
type Dir struct {
	state  *resource
	native *C.uv_dir_t
}

func dirOf(req *C.uv_fs_t, path string) Dir {
	return Dir{&resource{name: path, open: true}, (*C.uv_dir_t)(req.ptr)}
}

// Opendir wraps uv_fs_opendir.
func Opendir(path string) Query[Dir] {
	return Query[Dir]{onPath("uv_fs_opendir", path, func(c call) C.int {
		return C.uv_fs_opendir(c.loop, c.req, c.path, c.cb)
	}), dirOf}
}

// maxEntries bounds the memory that one [Dir.Read] sets aside.
const maxEntries = 1 << 16

// Read wraps uv_fs_readdir: it gives up to limit more entries, and none at the
// end. limit is at most 65,536.
func (d Dir) Read(limit int) Query[[]DirEntry] {
	o := using("uv_fs_readdir", use{resource: d.state, exclusive: true}, func(c call) C.int {
		d.native.dirents, d.native.nentries = (*C.uv_dirent_t)(c.memory.Scratch), C.size_t(limit)
		return C.uv_fs_readdir(c.loop, c.req, d.native, c.cb)
	})
	if limit < 0 || limit > maxEntries {
		o.refusal = uverr.Refuse(o.op, fmt.Errorf("a limit of %d is outside 0 to %d", limit, maxEntries))
	}
	o.payload.Scratch = limit * C.sizeof_uv_dirent_t
	// Cleaning up reads the directory, which the callback may close.
	o.cleanUp = func(req *C.uv_fs_t) { C.uv_fs_req_cleanup(req) }
	return Query[[]DirEntry]{o, func(req *C.uv_fs_t, _ string) []DirEntry {
		entries := make([]DirEntry, req.result)
		for i := range entries {
			entries[i] = entryOf(&unsafe.Slice(d.native.dirents, len(entries))[i])
		}
		return entries
	}}
}

// Close wraps uv_fs_closedir. If it is cancelled, the directory stays open.
func (d Dir) Close() Action {
	o := using("uv_fs_closedir", use{resource: d.state, closes: true}, func(c call) C.int {
		return C.uv_fs_closedir(c.loop, c.req, d.native, c.cb)
	})
	o.cleanUp = func(req *C.uv_fs_t) { req.ptr = nil } // or cleaning up a cancelled one frees the directory
	return Action{o}
}

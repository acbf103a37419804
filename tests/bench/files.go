package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvio"
)

const kib, mib = 1 << 10, 1 << 20

var files = topic{workloads: fileWorkloads(), fixtures: map[string]fixture{
	"read-4KiB":      func(dir string, _, _ int) { putFile(dir, 4*kib) },
	"read-100KiB":    func(dir string, _, _ int) { putFile(dir, 100*kib) },
	"read-1MiB":      func(dir string, _, _ int) { putFile(dir, mib) },
	"read-dir-of-10": func(dir string, _, _ int) { putTrees(dir, 1, 1, 10) },
	"read-large":     putLargeFile,
	"copy-large":     putLargeFile,
	"stream-read":    putLargeFile,
	"stream-copy":    putLargeFile,
	"read-dir":       func(dir string, size, _ int) { putTrees(dir, 1, 1, size) },
	"remove-all":     func(dir string, size, rounds int) { putTrees(dir, rounds+1, size/20, 20) },
}, sections: []section{
	table{title: "Small files", ours: ours, rows: []row{
		{"stat", 5e4, 2, node, 1},
		{"stat", 5e4, 2, plainC, 0},
		{"read-4KiB", 2e4, 2, node, 1},
		{"read-4KiB", 2e4, 2, plainC, 0},
		{"read-100KiB", 4e3, 2, node, 0},
		{"read-1MiB", 500, 2, node, 0},
		{"append-4KiB", 5e3, 2, node, 0},
		{"read-dir-of-10", 1e4, 2, node, 0},
	}, note: "48 operations are in flight. Node's figure is the faster of its callbacks and its promises."},
	table{title: "Large files and folders", ours: ours, rows: []row{
		{"read-large", 100, 4, node, 0},
		{"write-large", 100, 2, node, 0},
		{"copy-large", 100, 2, node, 0},
		{"stream-read", 100, 4, node, 0},
		{"stream-copy", 100, 2, node, 0},
		{"read-dir", 1e4, 10, node, 0},
		{"remove-all", 3e3, 2, node, 0},
	}, note: "An operation is one MiB of a file, or one entry of a folder. The page cache holds them all. " +
		"Like Node's call, `write-large` borrows its data."},
}}

func fileWorkloads() map[string]workload {
	count := -1
	next := func() int { count++; return count }
	small, large := make([]byte, 4*kib), []byte(nil)
	readFile := func(l *uv.Loop, _ int) *uv.Promise[[]byte] { return uvfs.ReadFile(l, "file") }
	readDir := func(l *uv.Loop, _ int) *uv.Promise[[]os.DirEntry] { return uvfs.ReadDir(l, "0/0") }
	return map[string]workload{
		"stat":           many(func(l *uv.Loop, _ int) *uv.Promise[os.FileInfo] { return uvfs.Stat(l, ".") }),
		"read-4KiB":      many(readFile),
		"read-100KiB":    many(readFile),
		"read-1MiB":      many(readFile),
		"read-dir-of-10": many(readDir),
		"append-4KiB": many(func(l *uv.Loop, _ int) *uv.Promise[struct{}] {
			return uvfs.AppendFile(l, fmt.Sprint("file", next()%poolRequests), small, 0o600)
		}),
		"read-large": one(readFile),
		"write-large": one(func(l *uv.Loop, n int) *uv.Promise[struct{}] {
			if large == nil {
				large = bytes.Repeat([]byte{1}, n*mib)
			}
			return uvfs.WriteFileBorrowed(l, fmt.Sprint("file", next()), large, 0o600)
		}),
		"copy-large": one(func(l *uv.Loop, _ int) *uv.Promise[struct{}] {
			return uvfs.CopyFile(l, "file", fmt.Sprint("file", next()))
		}),
		"stream-read": func(l *uv.Loop, _ int, done func()) {
			s := uvfs.ReadStream(l, "file")
			s.OnData(func([]byte) {})
			s.OnClose(func(err error) { check(err); done() })
		},
		"stream-copy": one(func(l *uv.Loop, _ int) *uv.Promise[int64] {
			return uvio.Pipe(uvfs.WriteStream(l, fmt.Sprint("file", next()), 0o600), uvfs.ReadStream(l, "file"))
		}),
		"read-dir":   one(readDir),
		"remove-all": one(func(l *uv.Loop, _ int) *uv.Promise[struct{}] { return uvfs.RemoveAll(l, strconv.Itoa(next())) }),
	}
}

// many makes a workload in which each call is an operation.
func many[T any](start func(l *uv.Loop, n int) *uv.Promise[T]) workload {
	return func(l *uv.Loop, n int, done func()) {
		inFlight(poolRequests, n, done, func(step func()) { whenFulfilled(start(l, n), step) })
	}
}

// one makes a workload in which one call is all the operations.
func one[T any](start func(l *uv.Loop, n int) *uv.Promise[T]) workload {
	return func(l *uv.Loop, n int, done func()) { whenFulfilled(start(l, n), done) }
}

func whenFulfilled[T any](p *uv.Promise[T], fn func()) {
	p.OnSettled(func(_ T, err error) { check(err); fn() })
}

func putFile(dir string, size int) {
	check(os.WriteFile(filepath.Join(dir, "file"), bytes.Repeat([]byte{1}, size), 0o600))
}

func putLargeFile(dir string, size, _ int) { putFile(dir, size*mib) }

// putTrees makes TREE/FOLDER/file-N, each numbered from zero.
func putTrees(dir string, trees, folders, entries int) {
	for i := range trees * folders {
		folder := filepath.Join(dir, strconv.Itoa(i/folders), strconv.Itoa(i%folders))
		check(os.MkdirAll(folder, 0o700))
		for entry := range entries {
			check(os.WriteFile(filepath.Join(folder, fmt.Sprint("file-", entry)), nil, 0o600))
		}
	}
}

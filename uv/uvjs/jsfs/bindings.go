package jsfs

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/dop251/goja"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvjs"
)

// writeFlags are the flags of os.OpenFile for each of Node's.
var writeFlags = map[string]int{
	"w":  os.O_WRONLY | os.O_CREATE | os.O_TRUNC,
	"a":  os.O_WRONLY | os.O_CREATE | os.O_APPEND,
	"wx": os.O_WRONLY | os.O_CREATE | os.O_EXCL,
	"ax": os.O_WRONLY | os.O_CREATE | os.O_EXCL,
}

// bindings are the calls that promises.js makes, with arguments that it has checked.
type bindings struct {
	r    *uvjs.Runtime
	disk disk
}

// A record becomes a JavaScript object.
type record = map[string]any

func (b bindings) exports() map[string]any {
	r, disk := b.r, b.disk
	return map[string]any{
		"open": func(name string) record {
			return cancellable(r, func(ctx context.Context) *uv.Promise[goja.ArrayBuffer] {
				return uv.Convert(disk.readFile(ctx, name), r.VM().NewArrayBuffer)
			})
		},
		"write": func(name string, data []byte, flag string, perm fs.FileMode) record {
			return cancellable(r, func(ctx context.Context) done {
				return disk.writeFile(ctx, name, bytes.Clone(data), writeFlags[flag], perm)
			})
		},
		"stat":    func(name string) record { return started(r, uv.Convert(disk.stat(name), statOf)) },
		"lstat":   func(name string) record { return started(r, uv.Convert(disk.lstat(name), statOf)) },
		"scandir": func(name string) record { return started(r, uv.Convert(disk.readDir(name), entriesOf)) },
		"access":  func(name string, mode reqs.AccessMode) record { return started(r, disk.access(name, mode)) },
		"mkdir": func(name string, perm fs.FileMode, withParents bool) record {
			if withParents {
				return started(r, disk.mkdirAll(name, perm))
			}
			return started(r, disk.mkdir(name, perm))
		},
		"rename":   func(from, to string) record { return started(r, disk.rename(from, to)) },
		"copyfile": func(from, to string) record { return started(r, disk.copyFile(r.Context(), from, to)) },
		"unlink":   func(name string) record { return started(r, b.remove(name, false)) },
		"rmdir":    func(name string) record { return started(r, b.remove(name, true)) },
		"rm":       func(name string) record { return started(r, disk.removeAll(r.Context(), name)) },
	}
}

// remove removes only the kind of entry that the script means.
func (b bindings) remove(name string, isFolder bool) done {
	return uv.ThenPromise(b.disk.lstat(name), func(info fs.FileInfo) done {
		switch {
		case info.IsDir() == isFolder:
			return b.disk.remove(name)
		case isFolder:
			return uv.Rejected[struct{}](b.r.Loop(), libuv.ENOTDIR)
		default:
			return uv.Rejected[struct{}](b.r.Loop(), libuv.EISDIR)
		}
	})
}

// started describes a call that has begun. Its result is a JavaScript promise.
func started[T any](r *uvjs.Runtime, p *uv.Promise[T]) record {
	return record{"result": uvjs.ToPromise(r, p.Catch(func(err error) (zero T, _ error) { return zero, forScript(err) }))}
}

// cancellable is started for a call that the script can cancel.
func cancellable[T any](r *uvjs.Runtime, start func(context.Context) *uv.Promise[T]) record {
	ctx, cancel := r.Loop().WithCancel(r.Context())
	call := started(r, start(ctx).Finally(cancel))
	call["cancel"] = func() { cancel() }
	return call
}

// Node's bits for the type of a file.
var typeBits = map[fs.FileMode]int{0: 0o100000, fs.ModeDir: 0o040000, fs.ModeSymlink: 0o120000}

func statOf(info fs.FileInfo) record {
	return record{
		"mode":    typeBits[info.Mode().Type()] | int(info.Mode().Perm()),
		"size":    info.Size(),
		"mtimeMs": float64(info.ModTime().UnixMicro()) / 1000,
	}
}

func entriesOf(entries []fs.DirEntry) []record {
	records := make([]record, len(entries))
	for i, entry := range entries {
		records[i] = record{"name": entry.Name(), "mode": typeBits[entry.Type()]}
	}
	return records
}

// A scriptError has a code, and a text without any path, which could be the host's.
type scriptError struct {
	code libuv.Errno
	text string
}

func (e scriptError) Error() string { return e.text }
func (e scriptError) Unwrap() error { return &libuv.Error{Code: e.code} }

func forScript(err error) error {
	code, ok := errors.AsType[libuv.Errno](err)
	system, isSystem := errors.AsType[syscall.Errno](err)
	switch {
	case ok:
	case isSystem:
		code = libuv.ErrnoOf(system)
	case errors.Is(err, fs.ErrNotExist):
		code = libuv.ENOENT
	default: // os.Root has no error of a known type for a link that leads out
		for inner := errors.Unwrap(err); inner != nil; inner = errors.Unwrap(inner) {
			err = inner
		}
		return scriptError{libuv.EACCES, err.Error()}
	}
	return scriptError{code, code.Error()}
}

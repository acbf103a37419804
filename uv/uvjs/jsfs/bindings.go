package jsfs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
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

// A record becomes a JavaScript object.
type record = map[string]any

// bindings are the calls that promises.js makes, with arguments that it has checked.
func bindings(r *uvjs.Runtime, disk disk) map[string]any {
	return map[string]any{
		"read": func(name string) record {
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
		"unlink":   func(name string) record { return started(r, disk.remove(name, false)) },
		"rmdir":    func(name string) record { return started(r, disk.remove(name, true)) },
		"rm":       func(name string) record { return started(r, disk.removeAll(r.Context(), name)) },
	}
}

// started describes a call that has begun. Its outcome is a JavaScript promise of a record, with
// either a value or a failure.
func started[T any](r *uvjs.Runtime, p *uv.Promise[T]) record {
	outcome := uv.Handle(p, func(value T, err error, result uv.Resolver[record]) {
		if err != nil {
			result.Resolve(record{"failure": failureOf(err)})
			return
		}
		result.Resolve(record{"value": value})
	})
	return record{"outcome": uvjs.ToPromise(r, outcome)}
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

// failureOf gives the fields of Node's error. The text has no path, which could be the host's,
// and no Go stack.
func failureOf(err error) record {
	code, ok := errors.AsType[libuv.Errno](err)
	system, isSystem := errors.AsType[syscall.Errno](err)
	crash, isCrash := errors.AsType[*uv.PanicError](err)
	var text string
	switch {
	case ok:
	case isSystem:
		code = libuv.ErrnoOf(system)
	case isCrash:
		code, text = libuv.EIO, fmt.Sprint("panic: ", crash.Value)
	case errors.Is(err, fs.ErrNotExist):
		code = libuv.ENOENT
	default: // os.Root has no error of a known type for a link that leads out
		code = libuv.EACCES
		for inner := err; inner != nil; inner = errors.Unwrap(inner) {
			text = inner.Error()
		}
	}
	failure := record{"errno": int(code), "code": code.Name(), "text": cmp.Or(text, code.Error())}
	if step, ok := errors.AsType[*fs.PathError](err); ok {
		failure["step"] = step.Op
	}
	return failure
}

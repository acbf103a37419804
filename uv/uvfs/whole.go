package uvfs

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/sysinfo"
	"github.com/go-libuv/libuv/uv"
)

// MaxCopied is the most data that a call which writes will copy, so that its caller
// may reuse the slice at once. More than that is written from where it is, and must
// not change until the promise has settled.
const MaxCopied = 1 << 20

func snapshot(data []byte) []byte {
	if len(data) > MaxCopied {
		return data
	}
	return slices.Clone(data)
}

// ReadFile gives all of a file's content. It reads to the end whatever size the
// file states, and waits for the writer of a FIFO without holding a thread.
//
// It refuses with [libuv.EFBIG] a file that would not fit in memory, one that runs more
// than 2 GiB past its stated size, and a character device that gives more than 64 MiB.
func ReadFile(l *uv.Loop, name string) *uv.Promise[[]byte] {
	module.Own(l, "uvfs.ReadFile")
	promise, r := uv.WithResolvers[[]byte](l)
	readFile(l, native.Transfer{Kind: native.ReadFile, Path: name, Flags: os.O_RDONLY}, r)
	return promise
}

// readFile takes one job for a small file. A large one takes a second, as only the
// loop can make the slice that it is read into.
func readFile(l *uv.Loop, job native.Transfer, r uv.Resolver[[]byte]) {
	name := job.Path
	open(l, job, always, func(result native.Transferred, err error) {
		switch size := result.Size; {
		case result.FD < 0:
			module.Settle(r, result.Content, err)
		case result.Content == nil && size > 0 && size <= maxSize():
			rest := native.Transfer{Kind: native.ReadRest, Path: name, FD: result.FD, Offset: current.offset, Size: size}
			rest.Data = unzeroed(int(size) + 1)
			readFile(l, rest, r)
		default:
			finish(fileOf(l, name, result), r, func(f *BlockingFile) ([]byte, error) { return readOn(f, result.Content, size) })
		}
	})
}

// unzeroed is make without the pass over the memory, which would hold up the loop. The
// caller must let nobody see what it has not overwritten.
func unzeroed(size int) []byte {
	var room strings.Builder
	room.Grow(size)
	room.WriteByte(0) // an empty string need not point at it
	return unsafe.Slice(unsafe.StringData(room.String()), size)
}

// finish does in a task what one job could not, and closes the file.
func finish[T any](f *File, r uv.Resolver[T], rest func(*BlockingFile) (T, error)) {
	uv.Async(f.loop, func(*uv.Task) (struct{}, error) {
		file := f.Blocking()
		v, err := rest(file)
		module.Settle(r, v, cmp.Or(err, file.Close()))
		return struct{}{}, nil
	})
}

// Go cannot recover from running out of memory, so a file must not ask for that.
var (
	maxSize = sync.OnceValue(func() int64 {
		total := sysinfo.TotalMemory()
		return int64(min(total, cmp.Or(sysinfo.ConstrainedMemory(), total), math.MaxInt) / 4 * 3)
	})
	maxUnstated = func() int64 { return min(2<<30, maxSize()/2) } // it is held twice, to be joined
)

// A character device that gives this much, such as /dev/zero, is not going to end.
const maxFromDevice = 64 << 20

const leastPiece, largestPiece = 64 << 10, 16 << 20

// readOn reads a file that has no stated size, or has passed it.
func readOn(r *BlockingFile, first []byte, stated int64) ([]byte, error) {
	if stated > maxSize() {
		return nil, tooLarge(r.file.name, maxSize())
	}
	limit := max(stated, 0) + maxUnstated()
	if info, err := r.Stat(); err == nil && info.Mode()&fs.ModeCharDevice != 0 {
		limit = min(limit, maxFromDevice)
	}
	pieces, total := [][]byte{first}, int64(len(first))
	for stated = max(stated, 0); ; {
		piece := make([]byte, min(max(total-stated, leastPiece), largestPiece))
		n, err := r.transfer(native.Fill, piece, current)
		if err != nil && err != io.EOF { //nolint:errorlint // nothing here wraps it
			return nil, err
		}
		pieces, total = append(pieces, piece[:n]), total+int64(n)
		switch {
		case total > limit:
			return nil, tooLarge(r.file.name, limit)
		case n < len(piece):
			return bytes.Join(pieces, nil), nil
		}
	}
}

func tooLarge(name string, limit int64) error {
	return pathError("read", name, refuse(libuv.EFBIG, fmt.Sprintf("more than %d bytes is too much to read at once; use ReadStream", limit)))
}

// WriteFile replaces a file's content, or makes the file with mode perm, less the
// umask. A failure, such as a full disk, may leave part of the data in it. See
// [MaxCopied] for when data may be reused.
func WriteFile(l *uv.Loop, name string, data []byte, perm fs.FileMode) *uv.Promise[struct{}] {
	return writeFile(l, "uvfs.WriteFile", name, data, replacing, perm)
}

// AppendFile is [WriteFile] that adds to the end of the file.
func AppendFile(l *uv.Loop, name string, data []byte, perm fs.FileMode) *uv.Promise[struct{}] {
	return writeFile(l, "uvfs.AppendFile", name, data, appending, perm)
}

func writeFile(l *uv.Loop, caller, name string, data []byte, flags int, perm fs.FileMode) *uv.Promise[struct{}] {
	module.Own(l, caller)
	promise, r := uv.WithResolvers[struct{}](l)
	job := native.Transfer{Kind: native.WriteFile, Path: name, Flags: flags, Mode: perm, Data: data, Lent: len(data) <= MaxCopied}
	open(l, job, always, func(first native.Transferred, err error) {
		if first.FD < 0 {
			module.Settle(r, struct{}{}, err)
			return
		}
		finish(fileOf(l, name, first), r, func(w *BlockingFile) (struct{}, error) {
			_, err := w.Write(first.Content)
			return struct{}{}, err
		})
	})
	return promise
}

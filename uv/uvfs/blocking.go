package uvfs

import (
	"io"
	"io/fs"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// A BlockingFile is a [File] with the methods of an [os.File], for [io.Copy],
// [bufio.Scanner], archive/zip and the like. They can be called from anywhere:
//
//   - In a task, they suspend the task.
//   - On another goroutine they block that goroutine, which does not keep the loop alive
//     between its calls: start it with [uv.Go], or take a [uv.Loop.Hold].
//   - In a plain callback all but Close return [uvio.ErrWouldWait].
type BlockingFile struct{ file *File }

// Blocking returns the file's blocking view. Any goroutine may call it.
func (f *File) Blocking() *BlockingFile { return &BlockingFile{f} }

// block waits for an operation, and keeps its value even beside an error.
func block[T any](f *File, op string, start func(done func(T, error))) (v T, err error) {
	if f.owner() == nil {
		return v, module.Check(nil, op)
	}
	outcome, err := module.Blocking(f.loop, func(t *uv.Task) (uv.Result[T], error) {
		if t == nil {
			return uv.Result[T]{}, uvio.ErrWouldWait
		}
		promise, r := uv.WithResolvers[uv.Result[T]](f.loop)
		start(func(v T, err error) { r.Resolve(uv.Result[T]{Value: v, Err: err}) })
		return promise.Await(t)
	})
	if err != nil {
		return v, pathError(op, f.name, err)
	}
	return outcome.Value, outcome.Err
}

func (b *BlockingFile) transfer(kind native.TransferKind, p []byte, from position) (int, error) {
	return block(b.file, kind.Verb(), func(done func(int, error)) { b.file.transfer(kind, p, from, done) })
}

// Read implements [io.Reader].
func (b *BlockingFile) Read(p []byte) (int, error) { return b.transfer(native.Read, p, current) }

// ReadAt implements [io.ReaderAt].
func (b *BlockingFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := b.transfer(native.Fill, p, at(offset))
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

// Write implements [io.Writer].
func (b *BlockingFile) Write(p []byte) (int, error) { return b.transfer(native.Write, p, current) }

// WriteAt implements [io.WriterAt].
func (b *BlockingFile) WriteAt(p []byte, offset int64) (int, error) {
	return b.transfer(native.Write, p, at(offset))
}

// Seek implements [io.Seeker].
func (b *BlockingFile) Seek(offset int64, whence int) (int64, error) {
	f := b.file
	return block(f, "seek", func(done func(int64, error)) {
		enqueue(f, &f.inOrder, alone, "seek", done, func(done func(int64, error)) error {
			moved, err := native.Seek(f.fd, offset, whence)
			if err == nil {
				done(moved, nil)
			}
			return fromSystem(err)
		})
	})
}

// Stat makes it an [fs.File].
func (b *BlockingFile) Stat() (fs.FileInfo, error) {
	return block(b.file, "stat", b.file.stat)
}

// Close is [File.Close], and reports how that went. A plain callback cannot wait for
// that, so there a failure is an unhandled rejection.
func (b *BlockingFile) Close() error {
	if b.file.owner() == nil {
		return module.Check(nil, "close")
	}
	_, err := module.Blocking(b.file.loop, func(t *uv.Task) (struct{}, error) {
		if closed := b.file.Close(); t != nil {
			return closed.Await(t)
		}
		return struct{}{}, nil
	})
	return err
}

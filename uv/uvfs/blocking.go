package uvfs

import (
	"io"
	"io/fs"

	"github.com/go-libuv/libuv/internal/descriptor"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// A BlockingFile is a [File] with the methods of an [os.File], for [io.Copy],
// [bufio.Scanner], archive/zip, loggers and the like. They can be called from anywhere.
// Write and WriteAt work in place. The others wait for the loop:
//
//   - In a task, they suspend the task.
//   - On another goroutine they block that goroutine, which does not keep the loop alive
//     between its calls: start it with [uv.Go], or take a [uv.Loop.Hold].
//   - In a plain callback all but Close and ReadFrom return [uvio.ErrWouldWait].
type BlockingFile struct{ file *File }

// Blocking returns the file's blocking view. Any goroutine may call it.
func (f *File) Blocking() *BlockingFile { return &BlockingFile{f} }

// expectWait precedes a call that may wait for the file. If that blocks a goroutine, it may
// be a job that holds the pool's last thread. So the file's operations get goroutines of
// their own from then on.
func (f *File) expectWait() {
	if !f.loop.IsCurrent() && !f.avoidsPool.Swap(true) {
		_ = f.loop.Post(func() {
			f.inOrder.interruptAll()
			f.reads.interruptAll()
		})
	}
}

// block waits for an operation, and keeps its value even beside an error.
func block[T any](f *File, op string, start func(done func(T, error))) (v T, err error) {
	if f.owner() == nil {
		return v, f.owner().Check(op)
	}
	f.expectWait()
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

func (b *BlockingFile) read(t *transfer) (int, error) {
	return block(b.file, "read", func(done func(int, error)) { b.file.read(t, done) })
}

// Read implements [io.Reader].
func (b *BlockingFile) Read(p []byte) (int, error) { return b.read(&transfer{data: p, from: current}) }

// ReadAt implements [io.ReaderAt].
func (b *BlockingFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := b.read(&transfer{data: p, from: at(offset), fill: true})
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

// Write implements [io.Writer]. It never suspends a task and needs no turn of the loop, so
// its caller may hold a lock, as loggers do. Like [os.File.Write] it writes on the calling
// thread, after performing what is queued on the file.
//
// What a FIFO or a device does not take at once is queued, and a failure to write that is
// reported by the next call. Past 16 MiB, Write blocks its thread. If that is the loop's
// and the file takes nothing for 5 s, writing fails with [libuv.ETIMEDOUT].
func (b *BlockingFile) Write(p []byte) (int, error) { return b.write(p, current) }

// WriteAt implements [io.WriterAt], in the manner of [BlockingFile.Write].
func (b *BlockingFile) WriteAt(p []byte, offset int64) (int, error) { return b.write(p, at(offset)) }

func (b *BlockingFile) write(p []byte, from position) (int, error) {
	if b.file.owner() == nil {
		return 0, b.file.owner().Check("write")
	}
	return b.file.writeInPlace(p, from)
}

// ReadFrom implements [io.ReaderFrom], for [io.Copy]. In a task it leaves the writing to
// the pool, and suspends the task meanwhile.
func (b *BlockingFile) ReadFrom(r io.Reader) (int64, error) {
	return io.Copy(waitingWriter{b}, r)
}

type waitingWriter struct{ view *BlockingFile }

func (w waitingWriter) Write(p []byte) (int, error) {
	f := w.view.file
	if !f.owner().IsCurrent() || f.loop.CurrentTask() == nil {
		return w.view.Write(p)
	}
	return block(f, "write", func(done func(int, error)) { f.write(&transfer{data: p, from: current}, done) })
}

// Seek implements [io.Seeker].
func (b *BlockingFile) Seek(offset int64, whence int) (int64, error) {
	f := b.file
	return block(f, "seek", func(done func(int64, error)) {
		var moved int64
		f.submit(&f.inOrder, &operation{verb: "seek", settle: func(err error) { done(moved, err) }}, func(raw reqs.File) error {
			return descriptor.Control("seek", raw, func(fd int) (err error) {
				moved, err = descriptor.Seek(fd, offset, whence)
				return err
			})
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
		return b.file.owner().Check("close")
	}
	b.file.expectWait()
	_, err := module.Blocking(b.file.loop, func(t *uv.Task) (struct{}, error) {
		if closed := b.file.Close(); t != nil {
			return closed.Await(t)
		}
		return struct{}{}, nil
	})
	return err
}

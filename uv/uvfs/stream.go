package uvfs

import (
	"io"
	"io/fs"
	"math"
	"os"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// ToEnd is the length of a range that runs to the end of its file.
const ToEnd = math.MaxInt64

// ReadStream is createReadStream: it returns a file's content as a stream. If the
// file cannot be opened, the stream closes with that error.
func ReadStream(l *uv.Loop, name string) uvio.Readable {
	return openStream(l, "uvfs.ReadStream", name, os.O_RDONLY, 0)
}

// ReadRange is [ReadStream] for at most length bytes, starting at offset.
func ReadRange(l *uv.Loop, name string, offset, length int64) uvio.Readable {
	s := openStream(l, "uvfs.ReadRange", name, os.O_RDONLY, 0)
	s.device.from, s.device.left = at(offset), length
	if length < 0 {
		s.CloseWithError(pathError("read", name, errNegativeLength))
	}
	return s
}

// WriteStream is createWriteStream: it returns a stream that replaces a file's
// content, or makes the file with mode perm, less the umask. If the file cannot be
// opened, the stream closes with that error.
//
// Its Writer writes as [BlockingFile.Write] does, and so suits a logger. A regular file
// gets all that the stream has accepted, even after Close or when the loop stops.
func WriteStream(l *uv.Loop, name string, perm fs.FileMode) uvio.Writable {
	return openStream(l, "uvfs.WriteStream", name, replacing, perm)
}

// AppendStream is [WriteStream] that adds to the end of the file.
func AppendStream(l *uv.Loop, name string, perm fs.FileMode) uvio.Writable {
	return openStream(l, "uvfs.AppendStream", name, appending, perm)
}

// ReadStream returns the file's content from its position on. The stream closes the
// file.
func (f *File) ReadStream() uvio.Readable {
	module.Own(f.owner(), "uvfs.File.ReadStream")
	f.maker = new(f.loop.Snapshot())
	return newStream(f, false)
}

// WriteStream returns a stream that writes at the file's position. The stream closes
// the file. Later calls return the same one.
func (f *File) WriteStream() uvio.Writable {
	module.Own(f.owner(), "uvfs.File.WriteStream")
	if f.stream == nil {
		return newStream(f, true)
	}
	return f.stream
}

func openStream(l *uv.Loop, caller, name string, flags int, perm fs.FileMode) *stream {
	module.Own(l, caller)
	f := newFile(l, name)
	f.maker = new(l.Snapshot()) // Node's streams begin their work from the callback of the open
	writes := flags != os.O_RDONLY
	s := newStream(f, writes)
	op := &operation{verb: "open", settle: func(err error) {
		f.maker = nil
		s.failOn(err)
	}}
	op.perform = func() error {
		err := f.open(flags, perm)
		if writes && !wouldBlock(err) {
			f.breakOn(pathError("open", name, err))
		}
		return err
	}
	if writes {
		op.effect = changes
	}
	f.inOrder.add(op)
	return s
}

// A stream is a file's [uvio.Stream], in one direction.
type stream struct {
	*uvio.Stream
	device device
}

func newStream(f *File, writes bool) *stream {
	s := &stream{device: device{file: f, from: current, left: ToEnd}}
	s.Stream = uvio.New(f.loop, &s.device, uvio.Options{Readable: !writes, Writable: writes, Lazy: true})
	if writes {
		f.stream = s
	}
	return s
}

func (s *stream) failOn(err error) {
	if err != nil && !s.Closed() {
		s.device.file.reported = true
		s.CloseWithError(err)
	}
}

// written follows each of the file's buffers.
func (s *stream) written(err error) {
	s.failOn(err)
	if d := &s.device; d.feed != nil && d.file.inOrder.buffers == 0 {
		feed := d.feed
		d.feed = nil
		feed.Flushed(nil)
	}
}

// Flush implements [uvio.Writable]. It also waits for what a Writer has left queued.
func (s *stream) Flush() *uv.Promise[struct{}] {
	if f := s.device.file; f.acknowledged.Load() > 0 {
		return f.change("uvio.Flush", "write", doNothing)
	}
	return s.Stream.Flush()
}

// doNothing is the body of an operation that only waits for its turn.
func doNothing(reqs.File) error { return nil }

// Reader implements [uvio.Readable].
func (s *stream) Reader() io.ReadCloser { return reader{s.Stream.Reader(), s.device.file} }

// Writer implements [uvio.Writable].
func (s *stream) Writer() io.WriteCloser { return writer{s.Stream.Writer(), s.device.file} }

// A reader and a writer tell their file of each call that may wait for it.
type (
	reader struct {
		io.ReadCloser
		file *File
	}
	writer struct {
		io.WriteCloser
		file *File
	}
)

func (r reader) Read(p []byte) (int, error) {
	r.file.expectWait()
	return r.ReadCloser.Read(p)
}

func (w writer) ReadFrom(r io.Reader) (int64, error) {
	return w.WriteCloser.(io.ReaderFrom).ReadFrom(r)
}

func (w writer) Close() error {
	w.file.expectWait()
	return w.WriteCloser.Close()
}

package uvfs

import (
	"io"
	"io/fs"
	"math"
	"os"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// ToEnd is the length of a range that runs to the end of its file.
const ToEnd = math.MaxInt64

// ReadStream is createReadStream: it returns a file's content as a stream. If the
// file cannot be opened, the stream closes with that error.
func ReadStream(l *uv.Loop, name string) uvio.Readable {
	return openStream(l, "uvfs.ReadStream", &device{from: current, left: ToEnd}, name, os.O_RDONLY, 0)
}

// ReadRange is [ReadStream] for at most length bytes, starting at offset.
func ReadRange(l *uv.Loop, name string, offset, length int64) uvio.Readable {
	s := openStream(l, "uvfs.ReadRange", &device{from: at(offset), left: length}, name, os.O_RDONLY, 0)
	if length < 0 {
		s.CloseWithError(pathError("read", name, errNegativeLength))
	}
	return s
}

// WriteStream is createWriteStream: it returns a stream that replaces a file's
// content, or makes the file with mode perm, less the umask. If the file cannot be
// opened, the stream closes with that error.
func WriteStream(l *uv.Loop, name string, perm fs.FileMode) uvio.Writable {
	return openStream(l, "uvfs.WriteStream", &device{}, name, replacing, perm)
}

// AppendStream is [WriteStream] that adds to the end of the file.
func AppendStream(l *uv.Loop, name string, perm fs.FileMode) uvio.Writable {
	return openStream(l, "uvfs.AppendStream", &device{}, name, appending, perm)
}

// ReadStream returns the file's content from its position on. The stream closes the
// file.
func (f *File) ReadStream() uvio.Readable {
	module.Own(f.owner(), "uvfs.File.ReadStream")
	return uvio.New(f.loop, &device{loop: f.loop, file: f, from: current, left: ToEnd}, uvio.Options{Readable: true, Lazy: true})
}

// WriteStream returns a stream that writes at the file's position. The stream closes
// the file.
func (f *File) WriteStream() uvio.Writable {
	module.Own(f.owner(), "uvfs.File.WriteStream")
	return uvio.New(f.loop, &device{loop: f.loop, file: f}, uvio.Options{Writable: true})
}

func openStream(l *uv.Loop, caller string, d *device, name string, flags int, perm fs.FileMode) *uvio.Stream {
	module.Own(l, caller)
	d.loop, d.opening = l, true
	s := uvio.New(l, d, uvio.Options{Readable: flags == os.O_RDONLY, Writable: flags != os.O_RDONLY, Lazy: true})
	job := native.Transfer{Kind: native.Open, Path: name, Flags: flags, Mode: perm}
	open(l, job, func() bool { return !s.Closed() }, func(result native.Transferred, err error) {
		if d.file = fileOf(l, name, result); err != nil {
			s.CloseWithError(err)
		}
		d.opened()
	})
	return s
}

// Chunks start at Node's size, and grow while they come back full: a trip to the pool
// costs more than reading one of that size.
const firstChunk, largestChunk = uvio.HighWaterMark, 512 << 10

// A device is a file as a [uvio.Device], in one direction.
type device struct {
	loop    *uv.Loop
	file    *File // nil while opening, and if that fails
	opening bool
	delayed []func() // until then
	buffer  []byte

	from             position
	left             int64
	wanted, underWay bool
	writing          bool
}

func (d *device) whenOpen(fn func()) {
	if d.opening {
		d.delayed = append(d.delayed, fn)
	} else {
		fn()
	}
}

// withFile is whenOpen for what has no point if opening fails.
func (d *device) withFile(fn func()) {
	d.whenOpen(func() {
		if d.file != nil {
			fn()
		}
	})
}

func (d *device) opened() {
	delayed := d.delayed
	d.opening, d.delayed = false, nil
	for _, fn := range delayed {
		fn()
	}
}

func (d *device) StartReading(feed *uvio.Feed) error {
	d.wanted = true
	d.withFile(func() { d.read(feed) })
	return nil
}

func (d *device) StopReading() { d.wanted = false }

func (d *device) read(feed *uvio.Feed) {
	if !d.wanted || d.underWay {
		return
	}
	if d.buffer == nil {
		d.buffer = make([]byte, firstChunk)
	}
	d.underWay = true
	chunk := d.buffer[:min(int64(len(d.buffer)), d.left)]
	d.file.transfer(native.Read, chunk, d.from, func(n int, err error) {
		if n == 0 && err == nil {
			err = io.EOF // of the range
		}
		if d.from, d.left = d.from.after(n), d.left-int64(n); n == len(d.buffer) && n < largestChunk {
			d.buffer = make([]byte, 2*n)
		}
		defer func() { // even if a listener panics
			if d.underWay = false; err == nil {
				d.read(feed)
			}
		}()
		feed.Received(chunk[:n], err)
	})
}

func (d *device) Write(feed *uvio.Feed, p []byte) (n int, busy bool, err error) {
	d.buffer = append(d.buffer[:0], p[:min(len(p), largestChunk)]...)
	d.writing = true
	d.withFile(func() {
		d.file.transfer(native.Write, d.buffer, current, func(_ int, err error) {
			d.writing = false
			feed.Flushed(err)
		})
	})
	return len(d.buffer), true, nil
}

func (d *device) Shutdown(feed *uvio.Feed) {
	d.withFile(func() { d.loop.NextTick(func() { feed.Finished(nil) }) })
}

func (d *device) Close(feed *uvio.Feed) {
	d.wanted = false
	d.whenOpen(func() {
		// On a tick, where a listener's panic is uncaught and not a rejection.
		closed := func(err error) { d.loop.NextTick(func() { feed.Closed(err) }) }
		if d.file == nil {
			closed(nil)
			return
		}
		if d.writing {
			d.file.abort()
		}
		uv.Handle(d.file.Close(), func(_ struct{}, err error, _ uv.Resolver[struct{}]) { closed(err) })
	})
}

func (d *device) SetRef(referenced bool) { d.withFile(func() { d.file.setReferenced(referenced) }) }

// Package offloop makes a stream of a reader or a writer that blocks. Each call of theirs
// runs on a goroutine, so an idle stream has none unless it is being read.
package offloop

import (
	"io"
	"sync"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// Ends are the blocking calls under a stream. Any may be nil. A read may run beside a
// write, and Close beside both, which it should interrupt.
type Ends struct {
	Reader io.Reader
	Writer io.Writer
	// CloseWrite follows the last write.
	CloseWrite func() error
	// Close is called once, when the stream closes or the loop ends. Nothing waits for it, or
	// hears of its error.
	Close func() error
}

// NewStream returns a stream on ends, whose errors are quiet, as a socket's are. A lazy one
// calls Read only for somebody who waits for data.
func NewStream(l *uv.Loop, ends Ends, lazy bool) *uvio.Stream {
	d := &device{loop: l, ends: ends, values: l.Snapshot(), referenced: true}
	d.removeCleanup = l.AddCleanup(d.closeEnds)
	return uvio.New(l, d, uvio.Options{Readable: ends.Reader != nil, Writable: ends.Writer != nil, Lazy: lazy, Quiet: true})
}

// NewReader returns source for tasks to read. Closing the result closes source.
func NewReader(l *uv.Loop, source io.ReadCloser) *uvio.Stream {
	return NewStream(l, Ends{Reader: source, Close: source.Close}, true)
}

type device struct {
	loop          *uv.Loop
	ends          Ends
	feed          *uvio.Feed
	removeCleanup func()
	values        uv.Snapshot // of the code that made it, as with a handle

	wanted     bool // the stream wants data
	reading    bool // a goroutine is in Read
	referenced bool
	release    func() // nil unless a read holds the loop

	output
}

var readBuffers = sync.Pool{New: func() any { return new([uvio.HighWaterMark]byte) }}

func (d *device) StartReading(f *uvio.Feed) error {
	d.feed, d.wanted = f, true
	d.readSoon()
	return nil
}

func (d *device) StopReading() {
	d.wanted = false
	d.adjustHold()
}

// readSoon starts a read in a microtask. By then a task has taken the last data, and may want no more.
func (d *device) readSoon() {
	d.loop.QueueMicrotask(func() {
		if d.wanted && !d.reading {
			d.read()
		}
		d.adjustHold()
	})
}

// read does not use [uv.Go], since a read that nobody wants must not keep the loop alive.
func (d *device) read() {
	d.reading = true
	buffer := readBuffers.Get().(*[uvio.HighWaterMark]byte)
	go func() {
		n, err := 0, uv.ErrGoexit
		defer func() {
			_ = d.loop.Post(func() { // a loop that has stopped has no reader left
				defer readBuffers.Put(buffer)
				d.values.Run(func() { d.deliver(buffer[:n], err) })
			})
		}()
		if failure := core.Try(func() { n, err = d.ends.Reader.Read(buffer[:]) }); failure != nil {
			err = failure
		}
	}()
}

func (d *device) deliver(p []byte, err error) {
	d.reading = false
	defer d.readSoon()
	if err != nil {
		defer func() {
			d.wanted = false
			d.feed.Received(nil, err)
		}()
	}
	d.feed.Received(p, nil)
}

func (d *device) adjustHold() {
	switch needed := d.wanted && d.reading && d.referenced; {
	case needed && d.release == nil:
		d.release = d.loop.Hold()
	case !needed && d.release != nil:
		d.release()
		d.release = nil
	}
}

func (d *device) Close(f *uvio.Feed) {
	d.StopReading()
	d.removeCleanup()
	d.closeEnds()
	d.loop.SetImmediate(func() { f.Closed(nil) })
}

func (d *device) SetRef(referenced bool) {
	d.referenced = referenced
	d.adjustHold()
}

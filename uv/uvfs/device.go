package uvfs

import (
	"io"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/uv/uvio"
)

// Chunks start at Node's size, and grow while they come back full: a trip to the pool
// costs more than reading one of that size.
const firstChunk, largestChunk = uvio.HighWaterMark, 512 << 10

// A device is a file as a [uvio.InPlaceDevice], in one direction.
type device struct {
	file *File

	chunk            []byte
	from             position
	left             int64
	wanted, underWay bool

	feed *uvio.Feed // while the stream waits to hear that all is written
}

func (d *device) StartReading(feed *uvio.Feed) error {
	d.wanted = true
	d.read(feed)
	return nil
}

func (d *device) StopReading() { d.wanted = false }

func (d *device) read(feed *uvio.Feed) {
	if !d.wanted || d.underWay {
		return
	}
	if d.chunk == nil {
		d.chunk = make([]byte, firstChunk)
	}
	d.underWay = true
	chunk := d.chunk[:min(int64(len(d.chunk)), d.left)]
	d.file.read(&transfer{data: chunk, from: d.from}, func(n int, err error) {
		if n == 0 && err == nil {
			err = io.EOF // of the range
		}
		d.from, d.left = d.from.after(n), d.left-int64(n)
		if n == len(d.chunk) && n < largestChunk {
			d.chunk = make([]byte, 2*n)
		}
		defer func() { // even if a listener panics
			d.underWay = false
			if err == nil {
				d.read(feed)
			}
		}()
		feed.Received(chunk[:n], err)
	})
}

func (d *device) Write(feed *uvio.Feed, p []byte) (n int, busy bool, err error) {
	op, err := d.file.writeLater(p, current, 0)
	if err != nil {
		return 0, false, err
	}
	d.feed = feed
	if op != nil {
		d.file.inOrder.adopt(op)
	}
	return len(p), true, nil
}

func (d *device) WriteInPlace(p []byte) (int, error) { return d.file.writeInPlace(p, current) }

func (d *device) Shutdown(feed *uvio.Feed) {
	f := d.file
	if f.inOrder.isIdle() {
		f.loop.NextTick(func() { feed.Finished(nil) })
		return
	}
	// It follows the opening, and what a Writer has left.
	f.submit(&f.inOrder, &operation{verb: "write", effect: changes, settle: feed.Finished}, doNothing)
}

func (d *device) Close(feed *uvio.Feed) {
	d.wanted = false
	d.file.abandon().OnSettled(func(_ struct{}, err error) { feed.Closed(err) })
}

func (d *device) SetRef(referenced bool) {
	d.file.unreferenced = !referenced
	for _, poll := range []*handles.Poll{d.file.inOrder.poll, d.file.reads.poll} {
		if poll != nil {
			core.SetRef(poll, referenced)
		}
	}
}

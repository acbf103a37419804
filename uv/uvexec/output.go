package uvexec

import (
	"io"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv/uvio"
)

// maxPipeSize is the most that a child can leave in a pipe, unless the system's
// limit was raised.
const maxPipeSize = 1 << 20

// An output is the device of a child's standard output or error. Once the child has
// exited it moves what is left into the stream and closes the pipe, so that a late
// reader gets everything, and a missing one holds up nothing.
type output struct {
	uvio.HandleDevice
	child  *Child
	stream *uvio.Stream
	feed   *uvio.Feed

	wanted, reading bool // the stream asks for data; the pipe is being read
	leftover        int  // bytes to read even if they are not wanted
	ended           bool
	released        bool // the pipe is closed
	closed          bool // and so is the stream
}

func newOutput(c *Child, pipe *handles.Pipe) *output {
	o := &output{HandleDevice: uvio.HandleDevice{Handle: pipe}, child: c}
	o.stream = uvio.New(c.loop, o, uvio.Options{Readable: true})
	o.stream.OnClose(func(error) {
		o.closed = true
		c.closeIfDone()
	})
	return o
}

func (o *output) StartReading(f *uvio.Feed) error {
	o.feed, o.wanted = f, true
	o.updateReading()
	return nil
}

func (o *output) StopReading() {
	o.wanted = false
	o.updateReading()
}

func (o *output) updateReading() {
	read := o.wanted || o.leftover > 0
	if o.ended || read == o.reading {
		return
	}
	o.reading = read
	if read {
		uverr.Must(o.Handle.ReadStart(o.received))
	} else {
		uverr.Must(o.Handle.ReadStop())
	}
}

func (o *output) received(p []byte, err error) {
	if err != nil {
		o.end(err)
		return
	}
	o.leftover -= len(p)
	o.updateReading()
	o.feed.Received(p, nil)
}

func (o *output) drain() {
	o.leftover = maxPipeSize
	o.updateReading()
}

// cutOff ends the output although another process still holds the pipe.
func (o *output) cutOff() {
	if !o.ended {
		uverr.Must(o.Handle.ReadStop())
		o.end(io.EOF)
	}
}

func (o *output) end(err error) {
	o.ended = true
	o.feed.Received(nil, err)
	o.child.loop.NextTick(func() { // by when a stream that holds nothing has closed the pipe itself
		uverr.Must(o.Handle.Close(func() {
			o.released = true
			o.child.closeIfDone()
		}))
	})
}

// open reports whether some process can still write to the output.
func (o *output) open() bool { return !o.ended && !o.closed }

// isDone reports whether the child's close event need not wait for this output.
func (o *output) isDone() bool { return o.closed || o.released && !o.feed.HasListeners() }

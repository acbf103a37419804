package uvio

import (
	"cmp"
	"io"
	"sync"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
)

// Transform is Node's Transform: it returns a stream that gives what stage makes of the
// data that is sent to it. It holds a bounded amount on either side.
//
// The data ends when stage returns nil, and what is sent after that is dropped. An error
// or a panic of stage closes the stream. If the stream is closed or the loop ends first,
// stage's reads and writes fail with [ErrClosed]. The close event follows its return.
//
// The stream keeps the loop alive while stage works, and not while it waits for the stream.
func Transform(l *uv.Loop, stage Stage) *Stream {
	module.Accept(l, "uvio.Transform", stage != nil)
	d := &transformer{loop: l, values: l.Snapshot()}
	d.changed.L = &d.mu
	d.onPost = func() { d.values.Run(d.catchUp) }
	d.forgetExit = l.AddCleanup(d.interrupt)
	s := New(l, d, Options{Readable: true, Writable: true})
	d.feed = (*Feed)(s)
	d.holdWhileWorking()
	go d.run(stage)
	return s
}

// A transformer is the [Device] between a loop and the goroutine of a stage.
type transformer struct {
	loop   *uv.Loop
	onPost func()

	mu               sync.Mutex
	changed          sync.Cond // what the stage waits for
	input, output    backlog
	inputEnded       bool
	interrupted      bool
	readers, writers int // the stage's calls that wait
	returned         bool
	result           error
	posted           bool // the loop has yet to catch up

	// These are the loop's.
	feed               *Feed
	values             uv.Snapshot
	wanted, busy       bool
	endDelivered       bool
	closing, closeSent bool
	unreferenced       bool
	release            func() // nil unless it holds the loop
	forgetExit         func()
}

// catchUp tells the stream what the stage has done.
func (d *transformer) catchUp() {
	d.mu.Lock()
	d.posted = false
	returned, result, hasRoom := d.returned, d.result, d.input.bytes < HighWaterMark
	var output backlog
	if d.wanted || returned {
		output, d.output = d.output, backlog{}
		d.changed.Broadcast()
	}
	d.mu.Unlock()
	d.holdWhileWorking()

	// Each is a tick, so that a listener's panic loses none of the others.
	for output.bytes > 0 {
		next := output.pop()
		d.loop.NextTick(func() {
			d.feed.Received(next.bytes(), nil)
			next.release()
		})
	}
	if returned && !d.endDelivered {
		d.endDelivered = true
		d.forgetExit()
		d.loop.NextTick(func() { d.feed.Received(nil, endAfter(result)) })
	}
	if d.busy && hasRoom {
		d.busy = false
		d.loop.NextTick(func() { d.feed.Flushed(nil) })
	}
	if returned && d.closing && !d.closeSent {
		d.closeSent = true
		d.loop.NextTick(func() { d.feed.Closed(nil) })
	}
}

// endAfter keeps a stage's [io.EOF], such as gzip's for empty input, from passing for success.
func endAfter(result error) error {
	if result == io.EOF { //nolint:errorlint // only the bare one would
		return io.ErrUnexpectedEOF
	}
	return cmp.Or(result, io.EOF)
}

// holdWhileWorking keeps the loop alive for as long as a post is sure to come.
func (d *transformer) holdWhileWorking() {
	d.mu.Lock()
	waits := !d.interrupted && (d.readers > 0 && d.lacksInput() || d.writers > 0 && d.lacksRoom())
	working := d.posted || !d.returned && !waits
	d.mu.Unlock()
	switch wanted := working && !d.unreferenced; {
	case wanted && d.release == nil:
		d.release = d.loop.Hold()
	case !wanted && d.release != nil:
		d.release()
		d.release = nil
	}
}

// change lets the loop alter what the stage waits for.
func (d *transformer) change(fn func()) {
	d.mu.Lock()
	fn()
	d.changed.Broadcast()
	d.mu.Unlock()
	d.holdWhileWorking()
}

func (d *transformer) interrupt() {
	d.change(func() {
		d.interrupted = true
		d.input.clear()
		d.output.clear()
	})
}

func (d *transformer) StartReading(*Feed) error {
	d.wanted = true
	d.loop.NextTick(d.onPost)
	return nil
}

func (d *transformer) StopReading() { d.wanted = false }

func (d *transformer) Write(_ *Feed, p []byte) (n int, busy bool, err error) {
	d.change(func() {
		if !d.returned {
			d.input.push(p, true)
			d.busy = d.input.bytes >= HighWaterMark
		}
	})
	return len(p), d.busy, nil
}

func (d *transformer) Shutdown(f *Feed) {
	d.change(func() { d.inputEnded = true })
	d.loop.NextTick(func() { f.Finished(nil) })
}

func (d *transformer) Close(*Feed) {
	d.closing = true
	d.interrupt()
	d.loop.NextTick(d.onPost)
}

func (d *transformer) SetRef(referenced bool) {
	d.unreferenced = !referenced
	d.holdWhileWorking()
}

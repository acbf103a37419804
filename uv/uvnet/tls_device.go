package uvnet

import (
	"cmp"
	"crypto/tls"
	"errors"
	"slices"
	"sync"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// secure is the device of a TLS socket. Outside a handshake its [tls.Conn] never waits, so
// no task is parked in it, and none can meet another on its mutexes.
type secure struct {
	raw     *Socket
	conn    *tls.Conn
	records records
	stream  *uvio.Stream
	values  uv.Snapshot // of the call that began the handshake

	reading   bool // the stream wants data
	ended     bool // reading is over
	finishing bool
	rawClosed bool
	closing   bool
}

func newSecure(raw *Socket) *secure {
	d := &secure{raw: raw, records: records{raw: raw, pulls: true}, values: raw.Loop().Snapshot()}
	raw.OffData()
	raw.OnEnd(func() {
		d.records.atEOF = true
		d.decrypt(nil)
	})
	raw.OnFinish(d.finished)
	raw.OnError(func(error) { d.drain() })
	raw.OnClose(func(error) {
		d.rawClosed = true
		if d.closing {
			d.values.Run(func() { d.feed().Closed(nil) })
		}
		d.drain()
		d.finished()
	})
	return d
}

func (d *secure) feed() *uvio.Feed { return (*uvio.Feed)(d.stream) }

func (d *secure) open(socket *Socket) {
	d.records.established, d.records.pulls = true, d.raw.Closed()
	d.raw.OnDataBorrowed(d.decrypt)
	d.stream = newStream(d.raw.Loop(), d)
	socket.Stream = d.stream
	d.raw.Loop().NextTick(func() { d.decrypt(nil) }) // what came with the handshake
}

// drain takes what a closed socket still holds, and then its error. A reset that
// follows the peer's close_notify is thus a clean end.
func (d *secure) drain() {
	d.records.pulls = true
	d.decrypt(nil)
}

// A scratch buffer holds one read's text along with a record that began earlier, or
// one write's records.
type scratch [uvio.HighWaterMark + 20<<10]byte

var buffers = sync.Pool{New: func() any { return new(scratch) }}

func (d *secure) renegotiating() bool {
	return d.records.renegotiation != nil && d.records.renegotiation.underWay
}

func (d *secure) decrypt(records []byte) {
	switch {
	case d.stream == nil:
		return
	case d.renegotiating():
		d.records.renegotiation.receive(records)
		return
	}
	buffer := buffers.Get().(*scratch)
	defer buffers.Put(buffer)
	// All is decrypted before any is emitted, since a listener may panic.
	d.deliver(d.appendText(buffer[:0], records))
}

func (d *secure) appendText(text, records []byte) (_ []byte, err error) {
	d.records.arrived = records
	defer func() { d.records.arrived = nil }()
	for err == nil && !d.ended && !d.closing {
		text = slices.Grow(text, 1)
		var n int
		n, err = d.read(text[len(text):cap(text)])
		text = text[:len(text)+n]
	}
	return text, err
}

func (d *secure) read(p []byte) (int, error) {
	if d.records.renegotiation != nil {
		return d.records.renegotiation.read(p)
	}
	return d.conn.Read(p)
}

func (d *secure) deliver(text []byte, err error) {
	d.values.Run(func() {
		if err != nil && !errors.Is(err, errNoRecord) {
			d.ended = true
			d.raw.Pause()
			defer d.feed().Received(nil, err)
		}
		d.feed().Received(text, nil)
	})
}

func (d *secure) StartReading(*uvio.Feed) error {
	d.reading = true
	d.raw.Resume()
	return nil
}

func (d *secure) StopReading() {
	d.reading = false
	if !d.renegotiating() {
		d.raw.Pause()
	}
}

// SystemHandle lets the stream see how fast the peer reads.
func (d *secure) SystemHandle() handles.Stream { return d.raw.Handle() }

func (d *secure) Write(f *uvio.Feed, p []byte) (n int, busy bool, err error) {
	if d.renegotiating() {
		return d.records.renegotiation.holdWrite(f, p), true, nil
	}
	buffer := buffers.Get().(*scratch)
	defer buffers.Put(buffer)
	d.records.batch = buffer[:0]
	n, err = d.conn.Write(p[:min(len(p), uvio.HighWaterMark)])
	batch := d.records.batch
	d.records.batch = nil
	if err != nil {
		return n, false, err
	}
	// A failure is reported later, so that what the peer sent before it is decrypted first.
	_, sendErr := d.raw.Send(batch)
	busy = sendErr != nil || d.raw.Buffered() > 0
	if busy {
		d.raw.Flush().OnSettled(func(_ struct{}, flushErr error) {
			failure := cmp.Or(flushErr, sendErr)
			defer f.Flushed(failure)
			if failure != nil && d.raw.Closed() {
				d.drain()
			}
		})
	}
	return n, busy, nil
}

func (d *secure) Shutdown(f *uvio.Feed) {
	if d.renegotiating() {
		d.records.renegotiation.afterwards = func() { d.Shutdown(f) }
		return
	}
	d.finishing = true
	_ = d.conn.CloseWrite() // as on a plain socket, a reset is for the reading side to report
	d.raw.End()
	if d.rawClosed {
		d.raw.Loop().NextTick(d.finished)
	}
}

func (d *secure) finished() {
	if d.finishing {
		d.finishing = false
		d.feed().Finished(nil)
	}
}

func (d *secure) Close(f *uvio.Feed) {
	d.closing = true
	// The peer must not take an abort for a clean end.
	if d.stream.Err() == nil && d.raw.Buffered() == 0 && !d.raw.bottom().resets {
		_ = d.conn.CloseWrite()
	}
	d.raw.Close()
	if d.rawClosed {
		d.raw.Loop().NextTick(func() { f.Closed(nil) })
	}
}

func (d *secure) SetRef(referenced bool) {
	if referenced {
		d.raw.Ref()
	} else {
		d.raw.Unref()
	}
}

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

// A tlsDevice is the [uvio.Device] of a TLS socket. It encrypts to, and decrypts from, another
// socket. Outside a handshake its [tls.Conn] never waits, so no task is suspended while it
// holds one of that connection's mutexes.
type tlsDevice struct {
	raw     *Socket // which carries the records
	conn    *tls.Conn
	records recordConn
	stream  *uvio.Stream // nil until the handshake is over
	values  uv.Snapshot  // of the call that began the handshake

	reading   bool // the stream wants data
	ended     bool // reading is over
	finishing bool // Shutdown waits for raw to finish
	rawClosed bool // raw has emitted close
	closing   bool // Close was called
}

func newTLSDevice(raw *Socket) *tlsDevice {
	d := &tlsDevice{raw: raw, records: recordConn{raw: raw, readsRaw: true}, values: raw.Loop().Snapshot()}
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

func (d *tlsDevice) feed() *uvio.Feed { return (*uvio.Feed)(d.stream) }

// open gives socket its stream, after the handshake.
func (d *tlsDevice) open(socket *Socket) {
	d.records.established, d.records.readsRaw = true, d.raw.Closed()
	d.raw.OnDataBorrowed(d.decrypt)
	d.stream = newStream(d.raw.Loop(), d)
	socket.Stream = d.stream
	d.raw.Loop().NextTick(func() { d.decrypt(nil) }) // what came with the handshake
}

// drain decrypts what raw still holds once it is closed, and only then passes on its error.
// So a reset that follows the peer's close_notify is a clean end.
func (d *tlsDevice) drain() {
	d.records.readsRaw = true
	d.decrypt(nil)
}

// A scratch buffer holds the plaintext of one read, with room for a record that began in an
// earlier one, or the records of one write.
type scratch [uvio.HighWaterMark + 20<<10]byte

var buffers = sync.Pool{New: func() any { return new(scratch) }}

func (d *tlsDevice) renegotiating() bool {
	return d.records.renegotiation != nil && d.records.renegotiation.underWay
}

// decrypt takes bytes from raw, which may be none, and emits the plaintext that they complete.
func (d *tlsDevice) decrypt(records []byte) {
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
	d.deliver(d.appendPlaintext(buffer[:0], records))
}

func (d *tlsDevice) appendPlaintext(plaintext, records []byte) (_ []byte, err error) {
	d.records.arrived = records
	defer func() { d.records.arrived = nil }()
	for err == nil && !d.ended && !d.closing {
		plaintext = slices.Grow(plaintext, 1)
		var n int
		n, err = d.read(plaintext[len(plaintext):cap(plaintext)])
		plaintext = plaintext[:len(plaintext)+n]
	}
	return plaintext, err
}

func (d *tlsDevice) read(p []byte) (int, error) {
	if d.records.renegotiation != nil {
		return d.records.renegotiation.read(p)
	}
	return d.conn.Read(p)
}

func (d *tlsDevice) deliver(plaintext []byte, err error) {
	d.values.Run(func() {
		if err != nil && !errors.Is(err, errNoRecord) {
			d.ended = true
			d.raw.Pause()
			defer d.feed().Received(nil, err)
		}
		d.feed().Received(plaintext, nil)
	})
}

func (d *tlsDevice) StartReading(*uvio.Feed) error {
	d.reading = true
	d.raw.Resume()
	return nil
}

func (d *tlsDevice) StopReading() {
	d.reading = false
	if !d.renegotiating() {
		d.raw.Pause()
	}
}

// SystemHandle lets the stream see how fast the peer reads.
func (d *tlsDevice) SystemHandle() handles.Stream { return d.raw.Handle() }

func (d *tlsDevice) Write(f *uvio.Feed, p []byte) (n int, busy bool, err error) {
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

func (d *tlsDevice) Shutdown(f *uvio.Feed) {
	if d.renegotiating() {
		d.records.renegotiation.heldCall = func() { d.Shutdown(f) }
		return
	}
	d.finishing = true
	_ = d.conn.CloseWrite() // as on a plain socket, a reset is for the reading side to report
	d.raw.End()
	if d.rawClosed {
		d.raw.Loop().NextTick(d.finished)
	}
}

func (d *tlsDevice) finished() {
	if d.finishing {
		d.finishing = false
		d.feed().Finished(nil)
	}
}

func (d *tlsDevice) Close(f *uvio.Feed) {
	d.closing = true
	// The peer must not take an abort for a clean end.
	if d.stream.Err() == nil && d.raw.Buffered() == 0 && !d.raw.underlying().resets {
		_ = d.conn.CloseWrite()
	}
	d.raw.Close()
	if d.rawClosed {
		d.raw.Loop().NextTick(func() { f.Closed(nil) })
	}
}

func (d *tlsDevice) SetRef(referenced bool) {
	if referenced {
		d.raw.Ref()
	} else {
		d.raw.Unref()
	}
}

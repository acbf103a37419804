package uvnet

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// secure is the device of a TLS socket. After the handshake its [tls.Conn] never
// waits, so no task is parked in it, and none can meet another on its mutexes.
type secure struct {
	raw     *Socket
	conn    *tls.Conn
	records records
	stream  *uvio.Stream

	ended     bool // reading is over
	finishing bool
	rawClosed bool
	closing   bool
}

func newSecure(raw *Socket) *secure {
	d := &secure{raw: raw, records: records{raw: raw, pulls: true}}
	raw.OffData()
	raw.OnEnd(func() {
		d.records.atEOF = true
		d.decrypt(nil)
	})
	raw.OnFinish(d.finished)
	raw.OnError(func(error) { d.drain() })
	raw.OnClose(func(error) {
		if d.rawClosed = true; d.closing {
			d.feed().Closed(nil)
		}
		d.drain()
		d.finished()
	})
	return d
}

func (d *secure) feed() *uvio.Feed { return (*uvio.Feed)(d.stream) }

func (d *secure) open(socket *Socket) {
	d.records.pulls = d.raw.Closed()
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

func (d *secure) decrypt(records []byte) {
	if d.stream == nil {
		return
	}
	buffer := buffers.Get().(*scratch)
	defer buffers.Put(buffer)
	// All is decrypted before any is emitted, since a listener may panic.
	d.records.arrived = records
	defer func() { d.records.arrived = nil }()
	text, err := buffer[:0], error(nil)
	for err == nil && !d.ended && !d.closing {
		text = slices.Grow(text, 1)
		var n int
		n, err = d.conn.Read(text[len(text):cap(text)])
		text = text[:len(text)+n]
	}
	if err != nil && !errors.Is(err, errNoRecord) {
		d.ended = true
		d.raw.Pause()
		defer d.feed().Received(nil, err)
	}
	d.feed().Received(text, nil)
}

func (d *secure) StartReading(*uvio.Feed) error {
	d.raw.Resume()
	return nil
}

func (d *secure) StopReading() { d.raw.Pause() }

func (d *secure) Write(f *uvio.Feed, p []byte) (n int, busy bool, err error) {
	buffer := buffers.Get().(*scratch)
	defer buffers.Put(buffer)
	d.records.batch = buffer[:0]
	n, err = d.conn.Write(p[:min(len(p), uvio.HighWaterMark)])
	batch := d.records.batch
	if d.records.batch = nil; err == nil {
		_, err = d.raw.Send(batch)
	}
	if busy = d.raw.Buffered() > 0; busy {
		uv.Handle(d.raw.Flush(), func(_ struct{}, err error, _ uv.Resolver[struct{}]) { f.Flushed(err) })
	}
	return n, busy, err
}

func (d *secure) Shutdown(*uvio.Feed) {
	d.finishing = true
	_ = d.conn.CloseWrite() // as on a plain socket, a reset is for the reading side to report
	if d.raw.End(); d.rawClosed {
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
	// The peer must not take an abort for a clean end.
	if d.closing = true; d.stream.Err() == nil && d.raw.Buffered() == 0 && !d.raw.bottom().resets {
		_ = d.conn.CloseWrite()
	}
	if d.raw.Close(); d.rawClosed {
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

// records is the [net.Conn] under a [tls.Conn].
type records struct {
	raw     *Socket
	pulls   bool   // Read takes from raw itself
	arrived []byte // or else from this
	atEOF   bool
	batch   []byte // if not nil, gathers writes for one system call
}

// errNoRecord is temporary, so crypto/tls keeps the part of a record that it has.
var errNoRecord net.Error = noRecord{}

type noRecord struct{}

func (noRecord) Error() string   { return "no whole TLS record has arrived" }
func (noRecord) Timeout() bool   { return false }
func (noRecord) Temporary() bool { return true }

func (r *records) Read(p []byte) (int, error) {
	switch {
	case len(r.arrived) > 0:
		n := copy(p, r.arrived)
		r.arrived = r.arrived[n:]
		return n, nil
	case r.pulls:
		return r.raw.Blocking().Read(p)
	case r.atEOF:
		return 0, io.EOF
	}
	return 0, errNoRecord
}

// Users' data waits in the stream above, so only replies to key updates can pile up.
const maxUnsentRecords = 16 * uvio.HighWaterMark

var errUnreadReplies = errors.New("the peer asks for TLS key updates, and does not read the replies")

func (r *records) Write(p []byte) (int, error) {
	if r.batch != nil {
		r.batch = append(r.batch, p...)
		return len(p), nil
	}
	if r.raw.Buffered() > maxUnsentRecords {
		r.raw.CloseWithError(errUnreadReplies)
	}
	if _, err := r.raw.Send(p); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (r *records) LocalAddr() net.Addr  { return r.raw.LocalAddr() }
func (r *records) RemoteAddr() net.Addr { return r.raw.RemoteAddr() }

// Closing and deadlines belong to the socket.

func (*records) Close() error                     { return nil }
func (*records) SetDeadline(time.Time) error      { return nil }
func (*records) SetReadDeadline(time.Time) error  { return nil }
func (*records) SetWriteDeadline(time.Time) error { return nil }

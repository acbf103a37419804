package uvnet

import (
	"errors"
	"io"
	"net"
	"time"

	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/uv/uvio"
)

// A recordConn is the [net.Conn] under a [tls.Conn]. During the first handshake, and once raw is
// closed, Read takes from raw. In between it takes only what raw's data events have brought.
type recordConn struct {
	raw      *Socket
	readsRaw bool   // Read takes from raw itself
	arrived  []byte // from a data event, and not yet read
	atEOF    bool
	batch    []byte // if not nil, gathers writes for one system call

	established   bool           // the first handshake is over
	timer         *look.Timer    // of the handshake that is under way, or nil
	renegotiation *renegotiation // nil unless the peer may ask for one
}

// errNoRecord is temporary, so crypto/tls keeps the part of a record that it has.
var errNoRecord net.Error = noRecord{}

type noRecord struct{}

func (noRecord) Error() string   { return "no whole TLS record has arrived" }
func (noRecord) Timeout() bool   { return false }
func (noRecord) Temporary() bool { return true }

func (r *recordConn) Read(p []byte) (int, error) {
	for {
		switch {
		case len(r.arrived) > 0:
			n := copy(p, r.arrived)
			r.arrived = r.arrived[n:]
			r.timer.Progress()
			return n, nil
		case r.readsRaw:
			n, err := r.raw.Blocking().Read(p)
			r.timer.Progress()
			return n, err
		case r.atEOF:
			return 0, io.EOF
		case r.renegotiation == nil || !r.renegotiation.needsReply:
			return 0, errNoRecord
		}
		if err := r.renegotiation.wait(); err != nil {
			return 0, err
		}
	}
}

// Users' data waits in the stream above, so only replies to key updates can pile up.
const maxUnsentRecords = 16 * uvio.HighWaterMark

var errUnreadReplies = errors.New("the peer asks for TLS key updates, and does not read the replies")

// handshakeRecord is the first byte of a record that has handshake messages. In TLS 1.3, those
// after the first handshake are sent as data records.
const handshakeRecord = 22

func (r *recordConn) Write(p []byte) (int, error) {
	if r.batch != nil {
		r.batch = append(r.batch, p...)
		return len(p), nil
	}
	if r.raw.Buffered() > maxUnsentRecords {
		r.raw.CloseWithError(errUnreadReplies)
	}
	_, err := r.raw.Send(p)
	switch {
	case r.renegotiation != nil && p[0] == handshakeRecord:
		r.renegotiation.sentFlight()
	case r.established:
		// Once writing is over, a key update goes unanswered. If crypto/tls heard of that, it
		// would keep the old key for what the peer still sends.
		err = nil
	}
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

func (r *recordConn) LocalAddr() net.Addr  { return r.raw.LocalAddr() }
func (r *recordConn) RemoteAddr() net.Addr { return r.raw.RemoteAddr() }

// Closing and deadlines belong to the socket.

func (*recordConn) Close() error                     { return nil }
func (*recordConn) SetDeadline(time.Time) error      { return nil }
func (*recordConn) SetReadDeadline(time.Time) error  { return nil }
func (*recordConn) SetWriteDeadline(time.Time) error { return nil }

package uvdns

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"slices"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

const (
	// queriesPerPort is how many overlapping queries share a socket before it is
	// retired. Their replies all fit its receive buffer.
	queriesPerPort = 64
	// maxUnread is how many queries may be on their way to a server. They fit its receive
	// buffer, where a larger burst would be lost and have to time out.
	maxUnread = 128
	// readWithin is how long a server may be silent before its queries count as read.
	readWithin = 50 * time.Millisecond
)

// udpTransport sends from sockets that last only as long as their queries, so that the
// system keeps choosing new ports at random.
type udpTransport struct {
	lane    *lane
	newest  *port // nil if it takes no more
	sockets int

	// Queries are numbered. A reply to one shows that the earlier ones have been read.
	sent, read int
	stall      *uv.Timer
	stalledAt  int // sent, when stall was last set
}

// A port is a connected socket, and the attempts that it has sent.
type port struct {
	transport *udpTransport
	socket    *uvnet.UDPSocket
	attempts  []*attempt
	pending   int
}

func (t *udpTransport) ready() bool {
	if t.sent-t.read < maxUnread {
		return t.newest != nil || t.sockets < maxSockets
	}
	if t.stall == nil {
		t.stall = t.lane.client.loop.SetTimeout(readWithin, func() {
			t.read = t.sent
			t.lane.advance()
		})
		t.stall.Unref()
	} else if t.stalledAt != t.sent {
		t.stall.Refresh()
	}
	t.stalledAt = t.sent
	return false
}

func (t *udpTransport) send(a *attempt) {
	if t.newest == nil {
		if err := t.open(); err != nil {
			a.conclude(nil, err)
			return
		}
	}
	p, c := t.newest, t.lane.client
	for a.id = randomID(); p.find(a.id) != nil; {
		a.id = randomID()
	}
	p.pending++
	if p.attempts = append(p.attempts, a); len(p.attempts) == queriesPerPort {
		t.newest = nil
	}
	t.sent++
	number := t.sent
	a.hangUp = func() {
		t.read = max(t.read, number)
		p.release()
	}
	c.scratch = appendQuery(c.scratch[:0], a.id, &a.query.question, a.edns)
	if _, err := p.socket.Send(c.scratch); err != nil {
		p.fail(err)
	}
}

func (t *udpTransport) open() error {
	socket, err := uvnet.DialUDP(t.lane.client.loop, "udp", t.lane.server.String())
	if err != nil {
		return err
	}
	t.sockets++
	t.newest = &port{transport: t, socket: socket}
	socket.OnMessageBorrowed(t.newest.receive)
	socket.OnError(t.newest.fail)
	return nil
}

// find also finds an attempt that is over, so that its id is not used again.
func (p *port) find(id uint16) *attempt {
	if i := slices.IndexFunc(p.attempts, func(a *attempt) bool { return a.id == id }); i >= 0 {
		return p.attempts[i]
	}
	return nil
}

// receive ignores what is not an awaited reply, so that a forgery cannot end the wait.
func (p *port) receive(datagram []byte, from netip.AddrPort) {
	// The system checks the source too, but not between the socket's bind and its connect.
	n := p.transport.lane
	if len(datagram) < 2 || from.Port() != n.server.Port() || from.Addr().WithZone("") != n.server.Addr().WithZone("") {
		return
	}
	a := p.find(binary.BigEndian.Uint16(datagram))
	if a == nil || a.query == nil {
		return
	}
	records, err := readReply(datagram, a.id, &a.query.question)
	if errors.Is(err, errUnrelated) {
		a.garbled = true
		return
	}
	n.replies++
	a.conclude(records, err)
}

// fail takes an error of the socket, such as a refusal, which does not say what it is for.
func (p *port) fail(err error) {
	p.retire()
	for _, a := range p.attempts {
		a.conclude(nil, err)
	}
}

func (p *port) retire() {
	if p.transport.newest == p {
		p.transport.newest = nil
	}
}

func (p *port) release() {
	if p.pending--; p.pending == 0 {
		p.retire()
		p.socket.Close()
		p.transport.sockets--
	}
}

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
	// queriesPerPort is how many overlapping queries share a socket before the next is
	// opened. Their replies all fit its receive buffer.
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
	queue *queue
	ports []*port // oldest first

	// Queries are numbered. A reply to one shows that the earlier ones have been read.
	sent, read int
	stall      *uv.Timer
	stalledAt  int // sent, when stall was last set
}

// A port is a connected socket, and the attempts that wait on it.
type port struct {
	queue    *queue
	socket   *uvnet.UDPSocket
	attempts []*attempt
	used     int // by how many, ever
}

func (t *udpTransport) ready() bool {
	if t.sent-t.read < maxUnread {
		return len(t.ports) < maxSockets || t.portWithRoom() != nil
	}
	if t.stall == nil {
		t.stall = t.queue.client.loop.SetTimeout(readWithin, func() {
			t.read = t.sent
			t.queue.advance()
		})
		t.stall.Unref()
	} else if t.stalledAt != t.sent {
		t.stall.Refresh()
	}
	t.stalledAt = t.sent
	return false
}

// portWithRoom returns the port for the next query, or nil where a new one is better. At the
// limit, a few slow queries must not hold up the rest, so the newest ports take more while the
// oldest drain.
func (t *udpTransport) portWithRoom() *port {
	for _, p := range slices.Backward(t.ports) {
		if p.used < queriesPerPort || len(t.ports) == maxSockets && len(p.attempts) < queriesPerPort {
			return p
		}
	}
	return nil
}

func (t *udpTransport) send(a *attempt) {
	p, err := t.portWithRoom(), error(nil)
	if p == nil {
		p, err = t.open()
		if err != nil {
			a.conclude(nil, err)
			return
		}
	}
	for a.id = randomID(); p.find(a.id) != nil; {
		a.id = randomID()
	}
	p.attempts = append(p.attempts, a)
	p.used++
	t.sent++
	number := t.sent
	a.release = func() {
		t.read = max(t.read, number)
		t.release(p, a)
	}
	c := t.queue.client
	c.scratch = appendQuery(c.scratch[:0], a.id, a.query.question, a.edns)
	if _, err := p.socket.Send(c.scratch); err != nil {
		p.fail(err)
	}
}

func (t *udpTransport) open() (*port, error) {
	socket, err := uvnet.DialUDP(t.queue.client.loop, "udp", t.queue.server.String())
	if err != nil {
		return nil, err
	}
	p := &port{queue: t.queue, socket: socket}
	t.ports = append(t.ports, p)
	socket.OnMessageBorrowed(p.receive)
	socket.OnError(p.fail)
	return p, nil
}

func (t *udpTransport) release(p *port, a *attempt) {
	p.attempts = without(p.attempts, a)
	if len(p.attempts) == 0 {
		t.ports = without(t.ports, p)
		p.socket.Close()
	}
}

func (t *udpTransport) close() { t.stall.Stop() }

func without[T comparable](items []T, item T) []T {
	i := slices.Index(items, item)
	return slices.Delete(items, i, i+1)
}

func (p *port) find(id uint16) *attempt {
	if i := slices.IndexFunc(p.attempts, func(a *attempt) bool { return a.id == id }); i >= 0 {
		return p.attempts[i]
	}
	return nil
}

// receive concludes the attempt that a datagram answers. It ignores any other, so that a
// forgery cannot end the wait.
func (p *port) receive(datagram []byte, from netip.AddrPort) {
	// The system checks the source too, but not between the socket's bind and its connect.
	server := p.queue.server
	if len(datagram) < 2 || from.Port() != server.Port() || from.Addr().WithZone("") != server.Addr().WithZone("") {
		return
	}
	for _, waiting := range p.attempts {
		waiting.timer.Progress() // one poll reads only some of what a busy loop has let pile up
	}
	a := p.find(binary.BigEndian.Uint16(datagram))
	if a == nil {
		return
	}
	records, err := readReply(datagram, a.id, a.query.question)
	if errors.Is(err, errUnrelated) {
		a.garbled = true
		return
	}
	p.queue.replies++
	a.conclude(records, err)
}

// fail concludes all of the port's attempts, as an error of the socket, such as a refusal,
// does not say which it is for.
func (p *port) fail(err error) {
	for _, a := range slices.Clone(p.attempts) {
		a.conclude(nil, err)
	}
}

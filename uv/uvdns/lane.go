package uvdns

import (
	"net/netip"
	"slices"
	"time"

	"github.com/go-libuv/libuv/uv"
)

// maxSockets is how many a loop opens to one server, for each of UDP and TCP.
const maxSockets = 32

// A client is what all the queries of one loop share.
type client struct {
	loop       *uv.Loop
	lanes      map[route]*lane // those that are in use
	system     Resolver
	systemRead time.Time
	scratch    []byte // for the datagram that is being sent
}

func clientOf(l *uv.Loop) *client {
	c := uv.Shared[client](l)
	if c.loop == nil {
		c.loop, c.lanes = l, map[route]*lane{}
	}
	return c
}

// A route is a way to a server.
type route struct {
	server netip.AddrPort
	tcp    bool
}

// A lane is the attempts on one route. It has them take turns, so that no number of
// them uses up the descriptors or floods the server.
type lane struct {
	route
	client    *client
	transport transport
	waiting   []*attempt
	attempts  int // waiting or sent
	replies   int
	sending   bool
}

// A transport carries a lane's attempts, and concludes them.
type transport interface {
	// ready reports whether it can send now. If not, it will call [lane.advance].
	ready() bool
	// send sets the attempt's id and release.
	send(a *attempt)
	// close follows the lane's last attempt.
	close()
}

func (c *client) lane(to route) *lane {
	n := c.lanes[to]
	if n == nil {
		n = &lane{route: to, client: c}
		c.lanes[to] = n
		if to.tcp {
			n.transport = &tcpTransport{lane: n}
		} else {
			n.transport = &udpTransport{lane: n}
		}
	}
	return n
}

func (n *lane) add(a *attempt) {
	n.attempts++
	n.waiting = append(n.waiting, a)
	n.advance()
}

func (n *lane) forget() {
	n.attempts--
	if n.attempts == 0 {
		delete(n.client.lanes, n.route)
		n.transport.close()
	}
	if len(n.waiting) > 2*n.attempts { // most have been cancelled
		n.waiting = slices.DeleteFunc(n.waiting, func(a *attempt) bool { return a.query == nil })
	}
	n.advance()
}

// advance sends what can be sent. A send that fails leads back here.
func (n *lane) advance() {
	if n.sending || n.client.loop.Stopped() {
		return
	}
	n.sending = true
	for len(n.waiting) > 0 && (n.waiting[0].query == nil || n.transport.ready()) {
		a := n.waiting[0]
		n.waiting[0], n.waiting = nil, n.waiting[1:]
		if a.query == nil {
			continue
		}
		if a.heard != n.replies { // its wait was no fault of the server
			a.restartTimer()
		}
		n.transport.send(a)
	}
	n.sending = false
}

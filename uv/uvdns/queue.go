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
	queues     map[route]*queue // those that are in use
	system     Resolver
	systemRead time.Time
	scratch    []byte // for the datagram that is being sent
}

func clientOf(l *uv.Loop) *client {
	c := uv.Shared[client](l)
	if c.loop == nil {
		c.loop, c.queues = l, map[route]*queue{}
	}
	return c
}

// A route is a way to a server.
type route struct {
	server netip.AddrPort
	tcp    bool
}

// A queue is the attempts on one route. It has them take turns, so that no number of
// them uses up the descriptors or floods the server.
type queue struct {
	route
	client    *client
	transport transport
	waiting   []*attempt
	attempts  int // waiting or sent
	replies   int
	sending   bool
}

// A transport carries a queue's attempts, and concludes them.
type transport interface {
	// ready reports whether it can send now. If not, it will call [queue.advance].
	ready() bool
	// send sets the attempt's id and release.
	send(a *attempt)
	// close follows the queue's last attempt.
	close()
}

func (c *client) queue(to route) *queue {
	q := c.queues[to]
	if q == nil {
		q = &queue{route: to, client: c}
		c.queues[to] = q
		if to.tcp {
			q.transport = &tcpTransport{queue: q}
		} else {
			q.transport = &udpTransport{queue: q}
		}
	}
	return q
}

func (q *queue) add(a *attempt) {
	q.attempts++
	q.waiting = append(q.waiting, a)
	q.advance()
}

func (q *queue) forget() {
	q.attempts--
	if q.attempts == 0 {
		delete(q.client.queues, q.route)
		q.transport.close()
	}
	if len(q.waiting) > 2*q.attempts { // most have been cancelled
		q.waiting = slices.DeleteFunc(q.waiting, func(a *attempt) bool { return a.query == nil })
	}
	q.advance()
}

// advance sends what can be sent. A send that fails leads back here.
func (q *queue) advance() {
	if q.sending || q.client.loop.Stopped() {
		return
	}
	q.sending = true
	for len(q.waiting) > 0 && (q.waiting[0].query == nil || q.transport.ready()) {
		a := q.waiting[0]
		q.waiting[0], q.waiting = nil, q.waiting[1:]
		if a.query == nil {
			continue
		}
		if a.repliesSeen != q.replies { // its wait was no fault of the server
			a.restartTimer()
		}
		q.transport.send(a)
	}
	q.sending = false
}

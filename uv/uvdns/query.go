package uvdns

import (
	"crypto/rand"
	"encoding/binary"
	"errors"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/uv"
)

// A query is one question, put to each server in turn until it has an answer.
type query struct {
	plan
	client   *client
	name     string // as the user wrote it
	question question
	done     func([]record, error)

	failures int
	timedOut bool // some attempt has timed out
	current  *attempt
}

// An attempt is one message to a server, and the wait for its reply.
type attempt struct {
	query       *query // nil once it is over
	queue       *queue
	edns        bool
	id          uint16
	timer       *look.Timer
	repliesSeen int    // the queue's replies when the timer was last set
	release     func() // frees its socket; nil while it waits its turn
	// garbled says that a datagram had its id, and nothing else to show that it was its reply.
	garbled bool
}

func startQuery(l *uv.Loop, r Resolver, name string, kind dnsmessage.Type, done func([]record, error)) (cancel func()) {
	q := &query{client: clientOf(l), name: name, done: done}
	q.question.kind, q.question.class = kind, dnsmessage.ClassINET
	var err error
	q.question.name, err = questionName(name, kind)
	if err == nil {
		q.plan, err = q.client.plan(r)
	}
	if err != nil {
		done(nil, dnsError(name, "", err))
		return nil
	}
	q.askNextServer()
	return func() { q.current.end() }
}

func (q *query) askNextServer() {
	round, server := q.failures/len(q.servers), q.servers[q.failures%len(q.servers)]
	// Some firewalls drop what has EDNS0, so a last try after silence goes without.
	dropsEDNS := q.timedOut && round > 0 && round == q.tries-1
	q.attempt(route{server: server}, !dropsEDNS)
}

func (q *query) attempt(to route, edns bool) {
	a := &attempt{query: q, queue: q.client.queue(to), edns: edns}
	a.timer, a.repliesSeen = look.After(q.client.loop, q.timeout, a.expire), a.queue.replies
	q.current = a
	a.queue.add(a)
}

func (a *attempt) expire() {
	sent := a.release != nil
	switch {
	case !sent && a.repliesSeen != a.queue.replies: // it waits its turn at a server that works
		a.restartTimer()
	case a.garbled:
		a.conclude(nil, errUnrelated)
	default:
		a.query.timedOut = a.query.timedOut || sent
		a.conclude(nil, ErrTimeout)
	}
}

func (a *attempt) restartTimer() {
	a.repliesSeen = a.queue.replies
	a.timer.Refresh()
}

// end frees what the attempt holds, and lets others have their turn.
func (a *attempt) end() {
	a.query = nil
	a.timer.Stop()
	if a.release != nil {
		a.release()
	}
	a.queue.forget()
}

// conclude ends the attempt, unless it is over, and takes the query's next step.
func (a *attempt) conclude(records []record, err error) {
	q, to := a.query, a.queue.route
	if q == nil {
		return
	}
	a.end()
	switch {
	case err == nil:
		q.done(records, nil)
	case errors.Is(err, errTruncated) && !to.tcp:
		q.attempt(route{server: to.server, tcp: true}, a.edns)
	case errors.Is(err, errNotUnderstood) && a.edns:
		q.attempt(to, false)
	case meansAbsent(err) || (q.failures+1)/len(q.servers) == q.tries:
		q.done(nil, dnsError(q.name, to.server.String(), err))
	default:
		q.failures++
		q.askNextServer()
	}
}

func randomID() uint16 {
	var id [2]byte
	_, _ = rand.Read(id[:]) // it never fails
	return binary.BigEndian.Uint16(id[:])
}

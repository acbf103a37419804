package uvhttp

import (
	"errors"
	"time"

	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/queue"
	"github.com/go-libuv/libuv/uv"
)

// A pool is a transport's idle connections. In each list, the most recently used is last.
type pool struct {
	transport *Transport
	hosts     map[destination]*idleList
	all       idleList
}

type idleList struct {
	conns queue.List[*clientConn]
	size  int
}

func (l *idleList) push(e *queue.Element[*clientConn], c *clientConn) {
	e.Value = c
	l.conns.Push(e)
	l.size++
}

func (l *idleList) remove(e *queue.Element[*clientConn]) {
	l.conns.Remove(e)
	l.size--
}

// idleness is what a pool keeps in each connection.
type idleness struct {
	host          *idleList // which it keeps while it is in use, to spare an allocation
	inHost, inAll queue.Element[*clientConn]
	idle          bool
	since         time.Time
	timer         *uv.Timer
	timeout       time.Duration
}

// pool makes a new one for a copy of a transport too, whose settings may differ.
func (tr *Transport) pool() *pool {
	if tr.idle == nil || tr.idle.transport != tr {
		tr.idle = &pool{transport: tr, hosts: map[destination]*idleList{}}
	}
	return tr.idle
}

// take returns an idle connection on which nothing has arrived, or nil. The loop may have
// been too busy to hear that the server has closed one, so it asks the system.
func (p *pool) take(t *uv.Task, to destination) *clientConn {
	for p.hosts[to] != nil {
		c := p.hosts[to].conns.Last().Value
		p.remove(c)
		c.socket.Pause()
		// What is readable may be only a message of TLS's own, so the loop has to read it.
		current := !look.Readable(c.socket.Handle()) || look.AwaitPoll(t) == nil
		if current && !c.socket.CanRead() {
			return c
		}
		c.close(nil)
	}
	return nil
}

var errPoolFull = errors.New("uvhttp: too many idle connections to the host")

// put keeps c for at most timeout.
func (p *pool) put(c *clientConn, timeout time.Duration) error {
	tr, host := p.transport, p.hosts[c.destination]
	if host == nil {
		host = c.host // which is empty, or it would be in the map
	}
	if host.size >= tr.MaxIdlePerHost {
		return errPoolFull
	}
	p.hosts[c.destination], c.host, c.idle, c.since = host, host, true, time.Now()
	host.push(&c.inHost, c)
	p.all.push(&c.inAll, c)
	c.closeIfIdleAfter(timeout)
	c.socket.Resume()
	if p.all.size > max(tr.MaxIdle, tr.MaxIdlePerHost) {
		p.all.conns.First().Value.close(nil)
	}
	return nil
}

// closeIfIdleAfter sets the timer, which is cheap if d is the same as last time.
func (c *clientConn) closeIfIdleAfter(d time.Duration) {
	if c.timer != nil && c.timeout == d {
		c.timer.Refresh()
		return
	}
	c.timer.Stop()
	l := c.socket.Loop()
	l.EmptySnapshot().Run(func() { c.timer, c.timeout = l.SetTimeout(d, c.closeIfIdle), d })
	c.timer.Unref()
}

func (p *pool) remove(c *clientConn) {
	if !c.idle {
		return
	}
	c.idle = false
	p.all.remove(&c.inAll)
	c.host.remove(&c.inHost)
	if c.host.size == 0 {
		delete(p.hosts, c.destination)
	}
}

func (p *pool) closeAll() {
	for p.all.size > 0 {
		p.all.conns.First().Value.close(nil)
	}
}

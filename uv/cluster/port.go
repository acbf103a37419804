package cluster

import (
	"net"
	"slices"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/inet"
	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/uverr"
)

// A port is a socket that the primary listens on for its workers.
type port struct {
	primary  *Primary
	endpoint endpoint
	handle   inet.Listener
	addr     net.Addr

	bindings []*binding
	turn     int
	unused   *look.Timer // closes a port that has no bindings
	closed   bool

	// A connection is accepted only for a free worker. The rest wait in the system's queue.
	pending  bool
	returned []handles.Stream // by workers that did not take them
}

// A binding is one worker's listener on a port.
type binding struct {
	port      *port
	worker    *Worker
	listener  uint32
	listening bool
}

func (p *Primary) portAt(at endpoint) (*port, error) {
	if found := p.ports[at]; found != nil {
		return found, nil
	}
	handle, err := inet.Bind(p.loop.Raw(), listenOp, at.Network, at.Address, false)
	if err != nil {
		return nil, err
	}
	opened := &port{primary: p, endpoint: at, handle: handle, addr: inet.LocalAddr(handle)}
	if p.config.Policy == RoundRobin {
		if err := inet.Listen(handle, 0, opened.onConnection); err != nil {
			return nil, uverr.At(err, at.Address)
		}
	}
	uverr.Must(handle.Unref()) // it is workers that keep the primary alive
	p.ports[at] = opened
	return opened, nil
}

func (p *port) add(w *Worker, listener uint32) *binding {
	p.unused.Stop()
	b := &binding{port: p, worker: w, listener: listener}
	p.bindings = append(p.bindings, b)
	return b
}

// remove drops a binding. If it was the last and a successor may come, the port stays open for
// a while, with the connections that wait.
func (p *port) remove(b *binding, successor bool) {
	p.bindings = slices.DeleteFunc(p.bindings, func(other *binding) bool { return other == b })
	switch {
	case len(p.bindings) > 0:
	case successor:
		p.unused = look.After(p.primary.loop, p.primary.config.Timeout, p.close)
		p.unused.Unref()
	default:
		p.close()
	}
}

func (p *port) close() {
	if p.closed {
		return
	}
	p.closed, p.pending = true, false
	p.unused.Stop()
	delete(p.primary.ports, p.endpoint)
	uverr.Must(p.handle.Close(nil))
	p.dispatch()
}

func (p *port) onConnection(err error) {
	switch {
	case p.primary.loop.Stopped():
	case err != nil:
		inet.WarnOfAccept(p.primary.loop, p.addr, err)
	default:
		p.pending = true
		p.dispatch()
	}
}

// dispatch hands the waiting connections to free workers, or closes them if the port is
// closed.
func (p *port) dispatch() {
	for p.pending || len(p.returned) > 0 {
		b := p.nextFree()
		if b == nil && !p.closed {
			return
		}
		conn, err := p.nextConn()
		switch {
		case err != nil:
			inet.WarnOfAccept(p.primary.loop, p.addr, err)
		case p.closed:
			uverr.Must(conn.Close(nil))
		default:
			p.handOver(conn, b)
		}
	}
}

func (p *port) nextFree() *binding {
	for range p.bindings {
		p.turn %= len(p.bindings)
		b := p.bindings[p.turn]
		p.turn++
		if b.listening && b.worker.socketSender.free() {
			return b
		}
	}
	return nil
}

func (p *port) nextConn() (conn handles.Stream, err error) {
	if len(p.returned) > 0 {
		conn, p.returned = p.returned[0], p.returned[1:]
		return conn, nil
	}
	p.pending = false
	return inet.Accept(p.primary.loop, p.handle)
}

func (p *port) handOver(conn handles.Stream, b *binding) {
	sent := b.worker.socketSender.send(b.listener, conn, func(taken bool) {
		if taken {
			uverr.Must(conn.Close(nil))
			return
		}
		p.returned = append(p.returned, conn)
		p.dispatch()
	})
	if !sent {
		p.returned = append(p.returned, conn)
	}
}

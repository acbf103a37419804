package cluster

import (
	"net"
	"slices"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/inet"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
)

// A port is a socket that the primary listens on for its workers.
type port struct {
	primary *Primary
	place   place
	handle  inet.Listener
	addr    net.Addr

	seats  []*seat
	turn   int
	vacant *uv.Timer // closes a port that has no seats
	closed bool

	// A connection is accepted only for a free worker. The rest wait in the system's queue.
	knocking bool
	returned []handles.Stream // by workers that did not take them
}

// A seat is one of a worker's listeners.
type seat struct {
	port      *port
	worker    *Worker
	listener  uint32
	listening bool
}

func (p *Primary) portAt(at place) (*port, error) {
	if found := p.ports[at]; found != nil {
		return found, nil
	}
	handle, err := inet.Bind(p.loop.Raw(), listenOp, at.Network, at.Address, false)
	if err != nil {
		return nil, err
	}
	opened := &port{primary: p, place: at, handle: handle, addr: inet.LocalAddr(handle)}
	if p.config.Policy == RoundRobin {
		if err := inet.Listen(handle, 0, opened.knock); err != nil {
			return nil, core.At(err, at.Address)
		}
	}
	core.Must(handle.Unref()) // it is workers that keep the primary alive
	p.ports[at] = opened
	return opened, nil
}

func (p *port) add(w *Worker, listener uint32) *seat {
	if p.vacant != nil {
		p.vacant.Stop()
	}
	s := &seat{port: p, worker: w, listener: listener}
	p.seats = append(p.seats, s)
	return s
}

// remove keeps the port, and the connections that wait, if a successor may come.
func (p *port) remove(s *seat, successor bool) {
	p.seats = slices.DeleteFunc(p.seats, func(other *seat) bool { return other == s })
	switch {
	case len(p.seats) > 0:
	case successor:
		p.vacant = p.primary.loop.SetTimeout(p.primary.config.Timeout, p.close)
		p.vacant.Unref()
	default:
		p.close()
	}
}

func (p *port) close() {
	if p.closed {
		return
	}
	p.closed, p.knocking = true, false
	delete(p.primary.ports, p.place)
	core.Must(p.handle.Close(nil))
	p.dispatch()
}

func (p *port) knock(err error) {
	switch {
	case module.Stopped(p.primary.loop):
	case err != nil:
		inet.WarnOfAccept(p.addr, err)
	default:
		p.knocking = true
		p.dispatch()
	}
}

func (p *port) dispatch() {
	for p.knocking || len(p.returned) > 0 {
		s := p.nextFree()
		if s == nil && !p.closed {
			return
		}
		switch conn, err := p.nextConn(); {
		case err != nil:
			inet.WarnOfAccept(p.addr, err)
		case p.closed:
			core.Must(conn.Close(nil))
		default:
			p.handOver(conn, s)
		}
	}
}

func (p *port) nextFree() *seat {
	for range p.seats {
		p.turn %= len(p.seats)
		s := p.seats[p.turn]
		if p.turn++; s.listening && s.worker.courier.free() {
			return s
		}
	}
	return nil
}

func (p *port) nextConn() (conn handles.Stream, err error) {
	if len(p.returned) > 0 {
		conn, p.returned = p.returned[0], p.returned[1:]
		return conn, nil
	}
	p.knocking = false
	return inet.Accept(p.handle)
}

func (p *port) handOver(conn handles.Stream, s *seat) {
	sent := s.worker.courier.send(s.listener, conn, func(taken bool) {
		if taken {
			core.Must(conn.Close(nil))
			return
		}
		p.returned = append(p.returned, conn)
		p.dispatch()
	})
	if !sent {
		p.returned = append(p.returned, conn)
	}
}

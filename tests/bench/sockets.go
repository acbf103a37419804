package main

import (
	"io"
	"net/netip"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

var sockets = topic{workloads: map[string]workload{
	"bulk-events": bulk(func(from, to *uvnet.Socket, pieces int) {
		piece := make([]byte, largeMessage)
		pump := func() {
			for ready := true; ready && pieces > 0; pieces-- {
				ready = must(from.Send(piece))
			}
			if pieces == 0 {
				from.End()
			}
		}
		from.OnDrain(pump)
		pump()
		to.OnData(func([]byte) {})
	}),
	"bulk-echo": bulk(func(from, to *uvnet.Socket, pieces int) {
		uvio.Pipe(to, to)
		writeInTask(from, pieces)
		from.OnDataBorrowed(func([]byte) {})
	}),
	"bulk-conn": bulk(func(from, to *uvnet.Socket, pieces int) {
		writeInTask(from, pieces)
		to.Loop().Async(func(*uv.Task) error {
			defer to.End()
			_, err := io.Copy(io.Discard, to.Conn())
			return err
		})
	}),
	"connections": func(l *uv.Loop, n int, done func()) {
		server := must(uvnet.Listen(l, "tcp", loopback.String(), func(s *uvnet.Socket) {
			must(s.Send([]byte("hello")))
			s.End()
		}))
		server.OnClose(done)
		inFlight(pairs, n, server.Close, func(step func()) {
			uv.Then(uvnet.Dial(l, "tcp", server.Addr().String()), func(s *uvnet.Socket) (int, error) {
				s.OnData(func([]byte) {})
				s.OnClose(func(err error) { check(err); step() })
				return 0, nil
			})
		})
	},
	"datagrams": func(l *uv.Loop, n int, done func()) {
		message, step := make([]byte, smallMessage), countdown(pairs, done)
		for range pairs {
			socket, left := must(uvnet.ListenUDP(l, "udp", loopback.String())), n/pairs
			socket.OnClose(func(error) { step() })
			socket.OnMessage(func(p []byte, from netip.AddrPort) {
				left--
				if left == 0 {
					socket.Close()
				} else {
					must(socket.SendTo(p, from))
				}
			})
			must(socket.SendTo(message, netip.MustParseAddrPort(socket.Addr().String())))
		}
	},
}, sections: []section{
	loads{title: "A TCP server", rows: []load{
		{name: "tcp-server", traffic: requests{protocol: "tcp"}, peers: []rival{{plainC, 0.87}, {node, 1.1}, {goNet, 0}, {gnet, 0}}},
	}},
	table{title: "Sockets", ours: ours, rows: []row{
		{"bulk-events", 1e4, 2, node, 0},
		{"bulk-echo", 5e3, 2, node, 0},
		{"bulk-conn", 1e4, 2, node, 0},
		{"connections", 4e3, 2, node, 0},
		{"datagrams", 5e4, 2, node, 0},
	}, note: "Both ends run on one loop. A bulk operation is 64 KiB."},
}}

// bulk is a transfer over one connection.
func bulk(transfer func(from, to *uvnet.Socket, pieces int)) workload {
	return func(l *uv.Loop, n int, done func()) {
		accepted, r := uv.WithResolvers[*uvnet.Socket](l)
		server := must(uvnet.Listen(l, "tcp", loopback.String(), r.Resolve))
		server.OnClose(done)
		uv.Then(uv.All(l, uvnet.Dial(l, "tcp", server.Addr().String()), accepted), func(ends []*uvnet.Socket) (int, error) {
			server.Close()
			transfer(ends[0], ends[1], n)
			return 0, nil
		})
	}
}

func writeInTask(to *uvnet.Socket, pieces int) {
	to.Loop().Async(func(*uv.Task) error {
		w, piece := to.Writer(), make([]byte, largeMessage)
		for range pieces {
			must(w.Write(piece))
		}
		return w.Close()
	})
}

package main

import (
	"io/fs"
	"net/netip"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/reqs"
)

// These match c/peer.c.
const (
	idlers       = 100 // so that the turn's own system call hardly counts
	pairs        = 16
	smallMessage = 64
	largeMessage = 64 << 10
)

var loopback = netip.MustParseAddrPort("127.0.0.1:0")

var thinLayer = topic{sections: []section{
	table{title: "The thin layer", ours: thin, rows: []row{
		{"callback", 1e6, 10, plainC, 0},
		{"tcp-round-trip", 5e4, 2, plainC, 0.8},
		{"tcp-try-write", 5e4, 2, plainC, 0.8},
		{"tcp-64KiB", 1e4, 2, plainC, 0.8},
		{"udp-packet", 1e5, 2, plainC, 0.8},
		{"stat", 1e5, 2, plainC, 0},
		{"pool-job", 1e5, 2, plainC, 0},
	}, note: "A callback may add at most 80 ns to C's, and must allocate nothing."},
	thinSystem,
}}

// A thinWorkload starts n operations, which the loop then runs to their end.
type thinWorkload func(loop *libuv.Loop, n int)

var thinWorkloads = map[string]thinWorkload{
	"callback": func(loop *libuv.Loop, n int) {
		for range idlers {
			idle := must(handles.NewIdle(loop))
			check(idle.Start(countdown(n/idlers, func() { check(idle.Close(nil)) })))
		}
	},
	"tcp-round-trip": func(loop *libuv.Loop, n int) { tcpRoundTrips(loop, n, smallMessage, queueWrite) },
	"tcp-try-write":  func(loop *libuv.Loop, n int) { tcpRoundTrips(loop, n, smallMessage, tryWrite) },
	"tcp-64KiB":      func(loop *libuv.Loop, n int) { tcpRoundTrips(loop, n, largeMessage, queueWrite) },
	"udp-packet": func(loop *libuv.Loop, n int) {
		message := make([]byte, smallMessage)
		for range pairs {
			udp, left := must(handles.NewUDP(loop)), n/pairs
			check(udp.Bind(loopback, 0))
			check(udp.RecvStart(func(d handles.Datagram, err error) {
				check(err)
				if left == 0 {
					check(udp.Close(nil))
					return
				}
				left--
				must(udp.Send(message, d.Addr, check))
			}))
			must(udp.Send(message, must(udp.LocalAddr()), check))
		}
	},
	"stat": func(loop *libuv.Loop, n int) {
		inFlight(poolRequests, n, func() {}, func(step func()) {
			must(reqs.Stat(".").Start(loop, func(_ fs.FileInfo, err error) { check(err); step() }))
		})
	},
	"pool-job": func(loop *libuv.Loop, n int) {
		inFlight(poolRequests, n, func() {}, func(step func()) {
			must(reqs.QueueWork(loop, func() {}, func(err error) { check(err); step() }))
		})
	},
}

func queueWrite(tcp *handles.TCP, message []byte) { must(tcp.Write(message, check)) }

func tryWrite(tcp *handles.TCP, message []byte) { must(tcp.TryWrite(message)) }

// tcpRoundTrips has both ends of each connection answer every whole message.
func tcpRoundTrips(loop *libuv.Loop, n, size int, write func(*handles.TCP, []byte)) {
	message := make([]byte, size)
	answer := func(tcp *handles.TCP, answers int) {
		check(tcp.SetNoDelay(true))
		received := 0
		check(tcp.ReadStart(func(p []byte, err error) {
			received += len(p)
			switch {
			case err != nil || received == size && answers == 0:
				check(tcp.Close(nil))
			case received == size:
				received, answers = 0, answers-1
				write(tcp, message)
			}
		}))
	}
	server := must(handles.NewTCP(loop))
	accepted := countdown(pairs, func() { check(server.Close(nil)) })
	check(server.Bind(loopback, 0))
	check(server.Listen(pairs, func(error) {
		peer := must(handles.NewTCP(loop))
		check(server.Accept(peer))
		answer(peer, n)
		accepted()
	}))
	for range pairs {
		client := must(handles.NewTCP(loop))
		must(client.Connect(must(server.LocalAddr()), func(err error) {
			check(err)
			answer(client, n/pairs)
			write(client, message)
		}))
	}
}

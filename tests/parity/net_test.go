package parity

import (
	"cmp"
	"net/netip"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// watchSocket and connected are watch and pair of testdata/sockets.js.
func (s *script) watchSocket(name string, socket *uvnet.Socket) *uvnet.Socket {
	marked := func(event string, details ...any) func() {
		return func() {
			s.log(append([]any{name, event}, details...)...)
			s.NextTick(s.logs(" tick after", event))
			s.QueueMicrotask(s.logs(" microtask after", event))
		}
	}
	socket.OnEnd(marked("end"))
	socket.OnFinish(marked("finish"))
	socket.OnDrain(marked("drain"))
	socket.OnTimeout(marked("timeout"))
	socket.OnError(func(err error) { marked("error", code(err))() })
	socket.OnClose(func(err error) { s.log(name, "close", err != nil) })
	return socket
}

func connected(fn func(s *script, a, b *uvnet.Socket)) func(*script) {
	return func(s *script) {
		accepted, r := uv.WithResolvers[*uvnet.Socket](s.Loop)
		server := testkit.Must(uvnet.Listen(s.Loop, "unix", filepath.Join(s.dir, "socket"), r.Resolve))
		testkit.Task(s.Loop, func(tk *uv.Task) {
			ends := testkit.Must(uv.All(s.Loop, uvnet.Dial(s.Loop, "unix", server.Addr().String()), accepted).Await(tk))
			server.Close()
			s.inTwoTurns(func() { fn(s, ends[0], ends[1]) })
		})
	}
}

func (s *script) inTwoTurns(fn func()) { s.SetImmediate(func() { s.SetImmediate(fn) }) }

func (s *script) logData(name string, socket *uvnet.Socket) {
	socket.OnData(func(p []byte) { s.log(name, "data", string(p)) })
}

func sendText(to interface{ Send([]byte) (bool, error) }, text string) bool {
	ready, _ := to.Send([]byte(text))
	return ready
}

func TestNet(t *testing.T) {
	testkit.SkipOnWindows(t, "Node has named pipes in place of Unix sockets, with an order that is not recorded")
	compare(t, "net", map[string]func(*script){
		"request-and-reply": connected(func(s *script, a, b *uvnet.Socket) {
			s.logData("a", s.watchSocket("a", a))
			s.watchSocket("b", b).OnData(func(p []byte) {
				s.log("b data", string(p))
				s.SetImmediate(s.logs("immediate"))
				sendText(b, "pong")
				b.End()
			})
			s.log(sendText(a, "ping"))
		}),
		"local-values": func(s *script) {
			var user uv.Local[string]
			show := func(event string) {
				value, _ := user.Get(s.Loop)
				s.log(event, cmp.Or(value, "nobody"))
			}
			var server *uvnet.Server
			user.Run(s.Loop, "listener", func() {
				server = testkit.Must(uvnet.Listen(s.Loop, "tcp", "127.0.0.1:0", func(socket *uvnet.Socket) {
					show("connection")
					server.Close()
					user.Run(s.Loop, "handler", func() {
						socket.OnData(func([]byte) {
							show("request")
							sendText(socket, "b")
							socket.End()
						})
					})
				}))
			})
			user.Run(s.Loop, "dialler", func() {
				uvnet.Dial(s.Loop, "tcp", server.Addr().String()).OnSettled(func(client *uvnet.Socket, _ error) {
					user.Run(s.Loop, "sender", func() {
						sendText(client, "a")
						client.OnData(func([]byte) { show("reply") })
						client.OnEnd(func() { show("end") })
					})
				})
			})
		},
		"half-open": connected(func(s *script, a, b *uvnet.Socket) {
			b.SetHalfOpen(true)
			s.logData("a", s.watchSocket("a", a))
			s.watchSocket("b", b).OnEnd(func() {
				s.inTwoTurns(func() {
					sendText(b, "late")
					s.inTwoTurns(b.End)
				})
			})
			a.End()
		}),
		"pause-and-resume": connected(func(s *script, a, b *uvnet.Socket) {
			s.watchSocket("b", b).Pause()
			b.OnData(func(p []byte) {
				s.log("b data", string(p))
				s.NextTick(s.logs(" tick after data"))
			})
			steps := []func(){func() { sendText(a, "one") }, func() { sendText(a, "two") }, a.End, func() {}, func() {
				b.Resume()
				s.log("resumed")
				s.QueueMicrotask(s.logs("microtask"))
			}}
			var next func()
			next = func() {
				steps[0]()
				if len(steps) > 1 {
					steps = steps[1:]
					s.inTwoTurns(next)
				}
			}
			next()
		}),
		"drain": connected(func(s *script, a, b *uvnet.Socket) {
			received := 0
			b.OnData(func(p []byte) { received += len(p) })
			b.OnEnd(func() { s.log("received", received) })
			s.watchSocket("a", a).OnDrain(func() {
				s.inTwoTurns(func() {
					s.log(sendText(a, "x"), a.Buffered())
					a.End()
				})
			})
			a.Resume()
			s.log(sendText(a, string(make([]byte, 8<<20))), sendText(a, "x"))
		}),
		"idle-timeout": connected(func(s *script, a, b *uvnet.Socket) {
			s.watchSocket("a", a).SetTimeout(5 * time.Millisecond)
			a.OnTimeout(func() {
				s.log("still open", !a.Closed())
				a.Close()
				s.SetImmediate(s.logs("immediate"))
			})
			s.watchSocket("b", b)
		}),
		"write-to-a-closed-peer": connected(func(s *script, a, b *uvnet.Socket) {
			b.Close()
			s.log(sendText(s.watchSocket("a", a), "x"))
			s.SetImmediate(s.logs("immediate"))
		}),
		"reset": func(s *script) {
			var client *uvnet.Socket
			var server *uvnet.Server
			server = testkit.Must(uvnet.Listen(s.Loop, "tcp", "127.0.0.1:0", func(peer *uvnet.Socket) {
				s.watchSocket("peer", peer).OnData(func([]byte) {
					_ = client.Reset()
					server.Close()
				})
				peer.OnError(func(error) { s.SetImmediate(s.logs("immediate")) })
			}))
			server.OnClose(s.logs("server close"))
			testkit.Task(s.Loop, func(tk *uv.Task) {
				client = testkit.Must(uvnet.Dial(s.Loop, "tcp", server.Addr().String()).Await(tk))
				sendText(client, "x")
			})
		},
		"refused": func(s *script) {
			testkit.Task(s.Loop, func(tk *uv.Task) {
				server := testkit.Must(uvnet.Listen(s.Loop, "tcp", "127.0.0.1:0", (*uvnet.Socket).Close))
				addr := server.Addr().String()
				s.log(code(testkit.ErrorOf(uvnet.Listen(s.Loop, "tcp", addr, (*uvnet.Socket).Close))))
				server.OnClose(s.logs("server close"))
				server.Close()
				s.log("closing")
				s.log(code(testkit.ErrorOf(uvnet.Dial(s.Loop, "tcp", addr).Await(tk))))
				s.log(code(testkit.ErrorOf(uvnet.Dial(s.Loop, "unix", filepath.Join(s.dir, "missing")).Await(tk))))
			})
		},
		"udp": func(s *script) {
			server := testkit.Must(uvnet.ListenUDP(s.Loop, "udp4", "127.0.0.1:0"))
			client := testkit.Must(uvnet.DialUDP(s.Loop, "udp4", server.Addr().String()))
			server.OnClose(func(error) { s.log("server close") })
			client.OnClose(func(error) { s.log("client close") })
			server.OnMessage(func(p []byte, from netip.AddrPort) {
				s.log("server message", string(p))
				s.NextTick(s.logs("tick"))
				if string(p) == "two" {
					testkit.Must(server.SendTo([]byte("reply"), from))
				}
			})
			client.OnMessage(func(p []byte, _ netip.AddrPort) {
				s.log("client message", string(p))
				server.Close()
				s.SetImmediate(func() { sendText(client, "anyone?") })
			})
			client.OnError(func(err error) {
				s.log("client error", code(err))
				client.Close()
				s.QueueMicrotask(s.logs("microtask"))
			})
			sendText(client, "one")
			sendText(client, "two")
		},
	})
}

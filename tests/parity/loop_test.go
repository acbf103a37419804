package parity

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvnet"
)

func TestLocal(t *testing.T) {
	var id uv.Local[string]
	show := func(s *script, what string) func() {
		return func() {
			value, ok := id.Get(s.Loop)
			if !ok {
				value = "none"
			}
			s.log(what, value)
		}
	}
	compare(t, "local", map[string]func(*script){
		"every-callback": func(s *script) {
			promise, r := uv.WithResolvers[int](s.Loop)
			var emitter events.Emitter[int]
			var snapshot uv.Snapshot
			id.Run(s.Loop, "a", func() {
				s.NextTick(show(s, "tick"))
				s.QueueMicrotask(show(s, "microtask"))
				promise.OnSettled(func(int, error) { show(s, "handler")() })
				emitter.On(func(int) { show(s, "listener")() })
				snapshot = s.Snapshot()
				testkit.Task(s.Loop, func(t *uv.Task) {
					testkit.Must(promise.Await(t))
					show(s, "await")()
					id.Run(s.Loop, "inner", func() {
						testkit.Must(uvfs.Stat(s.Loop, ".").Await(t))
						show(s, "child")()
					})
					show(s, "after the child")()
					s.SetImmediate(func() {
						show(s, "immediate")()
						var interval *uv.Timer
						runs := 0
						interval = s.SetInterval(time.Millisecond, func() {
							show(s, "interval")()
							runs++
							if runs == 2 {
								interval.Stop()
							}
						})
					})
				})
			})
			id.Run(s.Loop, "b", func() {
				r.Resolve(0)
				emitter.Emit(0)
				snapshot.Run(show(s, "snapshot"))
				show(s, "after the snapshot")()
			})
			s.NextTick(show(s, "outside"))
			s.OnExit(func(error) { show(s, "exit")() })
		},
		"failures": func(s *script) {
			s.OnUncaught(func(error) { show(s, "uncaught")() })
			s.OnUnhandledRejection(func(*uv.Rejection) { show(s, "unhandled")() })
			id.Run(s.Loop, "thrower", func() { s.SetImmediate(func() { panic("boom") }) })
			s.SetImmediate(show(s, "next"))
			id.Run(s.Loop, "rejecter", func() {
				testkit.Task(s.Loop, func(t *uv.Task) {
					testkit.Must(uv.Resolved(s.Loop, 0).Await(t))
					panic("boom")
				})
			})
		},
		"sockets": func(s *script) {
			var server *uvnet.Server
			id.Run(s.Loop, "server", func() {
				server = testkit.Must(uvnet.Listen(s.Loop, "tcp", "127.0.0.1:0", func(socket *uvnet.Socket) {
					testkit.Must(socket.Send([]byte("hello")))
					socket.End()
					server.Close()
				}))
			})
			id.Run(s.Loop, "client", func() {
				uvnet.Dial(s.Loop, "tcp", server.Addr().String()).OnSettled(func(socket *uvnet.Socket, _ error) {
					show(s, "connect")()
					id.Run(s.Loop, "listener", func() {
						socket.OnData(func([]byte) { show(s, "data")() })
						socket.OnClose(func(error) { show(s, "close")() })
					})
				})
			})
		},
	})
}

func TestContexts(t *testing.T) {
	compare(t, "context", map[string]func(*script){
		"abort": func(s *script) {
			wait := func(ctx context.Context, name string) {
				testkit.Task(s.Loop, func(t *uv.Task) {
					_ = t.Wait(ctx)
					s.log(name)
				})
			}
			signal, abort := s.WithCancel(context.Background())
			wait(signal, "first")
			wait(signal, "second")
			s.SetTimeout(5*time.Millisecond, func() {
				s.log("earlier timer")
				s.QueueMicrotask(s.logs("before"))
				abort()
				s.QueueMicrotask(s.logs("after"))
				s.NextTick(s.logs("tick"))
			})
			timeout, cancel := s.WithTimeout(context.Background(), 5*time.Millisecond)
			s.AddCleanup(cancel)
			wait(timeout, "timed out")
			s.SetTimeout(5*time.Millisecond, func() { s.log("later timer", timeout.Err() != nil) })
		},
	})
}

func TestRejections(t *testing.T) {
	compare(t, "rejections", map[string]func(*script){
		"caught-within-the-batch": func(s *script) {
			uv.Rejected[int](s.Loop, errors.New("first"))
			second := uv.Rejected[int](s.Loop, errors.New("second"))
			s.OnUnhandledRejection(func(r *uv.Rejection) {
				s.log("unhandled", r.Reason)
				second.OnSettled(func(int, error) { s.log("caught") })
			})
			s.OnRejectionHandled(func(*uv.Rejection) { s.log("handled late") })
		},
	})
}

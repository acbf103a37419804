package main

import (
	"context"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/monitor"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

func nothing() {}

func wrongGoroutine(l *uv.Loop, t *uv.Task, s *uvnet.Socket, w uvio.Writable, p *uv.Promise[int], group *sync.WaitGroup) {
	go l.NextTick(nothing) // want `^uv.Loop.NextTick belongs to the loop, and is called here from another goroutine: hand it to l.Post or uv.Call$`
	go func() {
		l.SetTimeout(time.Second, nothing) // want `uv.Loop.SetTimeout belongs`
		s.Send(nil)                        // want `uvio.Stream.Send belongs`
		w.End()                            // want `uvio.Writable.End belongs`
		uvfs.ReadFile(l, "")               // want `uvfs.ReadFile belongs`
		p.Finally(nothing)                 // want `uv.Promise.Finally belongs`
		p.Await(t)                         // want `uv.Promise.Await belongs .*: a task cannot leave the loop`
	}()
	go awaits(t, p) // want `edge.awaits belongs .*: a task cannot leave the loop, so use l.Async in place of go`
	uv.Go(l, func(context.Context) (int, error) { return 0, broadcast(s) })
	uv.Work(l, func(context.Context) (func(), error) { return l.Hold(), nil }) // want `uv.Loop.Hold belongs`
	time.AfterFunc(time.Second, s.Close)                                       // want `uvio.Stream.Close belongs`
	group.Go(func() { s.Pause() })                                             // want `uvio.Stream.Pause belongs`
}

func awaits(t *uv.Task, p *uv.Promise[int]) { p.Await(t) }

func broadcast(s *uvnet.Socket) error {
	_, err := s.Send(nil) // want `uvio.Stream.Send belongs .* \(broadcast runs off the loop: see edge.go:34\)`
	return err
}

func fromAnywhere(l *uv.Loop, s *uvnet.Socket, r uv.Resolver[int], f *uvfs.File, server *uvhttp.Server, transport *uvhttp.Transport, async *handles.Async) {
	conn, blocking, release := s.Conn(), s.Blocking(), l.Hold()
	l.NextTick(func() {
		go func() {
			defer release()
			l.Post(func() { s.Send(nil) })
			uv.Call(l.Context(), l, func(t *uv.Task) (bool, error) { return s.Send(nil) })
			r.Resolve(1)
			r.Reject(nil)
			conn.Write(nil)
			blocking.Read(nil)
			blocking.Write(nil)
			blocking.Close()
			f.Blocking().Read(nil)
			server.Addr()
			transport.RoundTrip(nil)
			transport.CloseIdleConnections()
			uvhttp.NewTransport(l)
			uvhttp.OnLoop(nil).ServeHTTP(nil, nil)
			l.WithCancel(l.Context())
			r.Settle(1, nil)
			monitor.Active(l.Context(), l)
			async.Send()
			reqs.Stat("").Run()
			l.Raw()
			l.Stop()
			l.Wait()
			uv.Run(func(other *uv.Loop) { other.NextTick(nothing) })
		}()
	})
}

func asks(l *uv.Loop) {
	go l.Check("asks")
	go func() {
		if l.IsCurrent() {
			l.NextTick(nothing)
		}
	}()
}

func thinLayer(loop *libuv.Loop, timer *handles.Timer) {
	reqs.QueueWork(loop, func() {
		timer.Stop() // want `handles.Timer.Stop belongs .*: wake the loop with a handles.Async`
	}, func(error) {
		timer.Stop()
		go timer.Close(nil) // want `handles.Timer.Close belongs`
		go func() {
			own, _ := libuv.NewLoop()
			setUp(own)
			own.Run(libuv.RunDefault)
		}()
	})
	go setUp(loop) // between runs
}

func setUp(loop *libuv.Loop) { handles.NewTimer(loop) }

var numbers = slices.Values([]int{1, 2})

func main() {
	outer, stopOuter := iter.Pull(numbers)
	defer stopOuter()
	outer()
	var stopInner func()
	uv.Run(func(l *uv.Loop) {
		outer() // want `this iterator was made by iter.Pull off the loop \(edge.go:\d+\), and using it on the loop ends the process: make it where`
		var inner func() (int, bool)
		inner, stopInner = iter.Pull(numbers)
		l.SetImmediate(func() { inner() })
		go func() { inner() }() // want `made by iter.Pull on the loop .* using it off the loop`
		uv.Go(l, func(context.Context) (int, error) {
			next, stop := iter.Pull(numbers)
			defer stop()
			next()
			return 0, nil
		})
	})
	stopInner() // want `made by iter.Pull on the loop`
}

// Another package may call this on the loop.
func Count(l *uv.Loop) {
	next, _ := iter.Pull(numbers)
	l.SetInterval(time.Second, func() { next() })
}

package parity

import (
	"errors"
	"testing"
	"time"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/worker"
)

type (
	intWorker = worker.Worker[int, int]
	intPort   = worker.Port[int, int]
)

// thrownMessage is the message of the error that was thrown, or rejected with.
func thrownMessage(err error) string {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}

// followWorker is the twin of testdata/worker/follow.cjs.
func (s *script) followWorker(w *intWorker) {
	w.OnOnline(s.logs("online"))
	w.OnMessage(func(n int) { s.log("message", n) })
	w.OnExit(func(err error) { s.log("exit", map[bool]int{true: 0, false: 1}[err == nil]) })
	w.OnError(func(err error) { s.log("error", thrownMessage(err)) })
}

func (s *script) startWorker(main func(l *uv.Loop, parent *intPort)) *intWorker {
	w := worker.Start(s.Loop, main)
	s.followWorker(w)
	return w
}

func TestWorker(t *testing.T) {
	boom := errors.New("boom")
	compare(t, "worker", map[string]func(*script){
		"echo-and-close": func(s *script) {
			w := worker.StartWith(s.Loop, 10, func(l *uv.Loop, factor int, parent *intPort) {
				l.SetTimeout(5*time.Millisecond, func() {
					parent.OnMessage(func(n int) {
						if n == 0 {
							parent.Close()
						} else {
							testkit.Must(parent.Send(n * factor))
						}
					})
				})
			})
			s.followWorker(w)
			for _, n := range []int{1, 2} {
				testkit.Must(w.Send(n))
			}
			w.OnOnline(func() { testkit.Must(w.Send(0)) })
			s.log("started")
		},
		"checkpoints": func(s *script) {
			w := s.startWorker(func(l *uv.Loop, parent *intPort) {
				parent.OnMessage(func(int) {
					var order []int
					l.SetTimeout(0, func() {
						for _, n := range append(order, 4) {
							testkit.Must(parent.Send(n))
						}
					})
					l.SetImmediate(func() { order = append(order, 3) })
					l.QueueMicrotask(func() { order = append(order, 2) })
					l.NextTick(func() { order = append(order, 1) })
				})
			})
			w.OnMessage(func(n int) {
				s.QueueMicrotask(s.logs("microtask", n))
				s.NextTick(s.logs("tick", n))
				if n == 4 {
					w.Terminate()
				}
			})
			testkit.Must(w.Send(0))
		},
		"throw": func(s *script) {
			w := s.startWorker(func(_ *uv.Loop, parent *intPort) {
				testkit.Must(parent.Send(1))
				parent.OnMessage(func(int) { panic(boom) })
			})
			w.OnMessage(func(int) { testkit.Must(w.Send(0)) })
		},
		"rejection": func(s *script) {
			s.startWorker(func(l *uv.Loop, parent *intPort) {
				parent.OnMessage(func(int) {})
				uv.Rejected[int](l, boom)
			})
		},
		"unheard-error": func(s *script) {
			s.OnUncaught(func(err error) { s.log("uncaught", thrownMessage(err)) })
			worker.Start(s.Loop, func(*uv.Loop, *intPort) { panic(boom) })
		},
		"terminate": func(s *script) {
			w := s.startWorker(func(l *uv.Loop, parent *intPort) {
				l.SetInterval(time.Second, func() {})
				testkit.Must(parent.Send(1))
			})
			w.OnMessage(func(int) { w.Terminate().Finally(s.logs("terminated")) })
		},
		"last-words": func(s *script) {
			w := s.startWorker(func(l *uv.Loop, parent *intPort) {
				l.OnExit(func(error) { testkit.Must(parent.Send(2)) })
				parent.OnMessage(func(int) {
					testkit.Must(parent.Send(1))
					l.Stop()
				})
			})
			w.OnOnline(func() { testkit.Must(w.Send(0)) })
		},
		"unref": func(s *script) {
			w := s.startWorker(func(_ *uv.Loop, parent *intPort) {
				parent.OnMessage(func(int) {})
				testkit.Must(parent.Send(1))
			})
			w.OnMessage(func(int) { w.Unref() })
			s.OnExit(func(error) { s.log("parent exit") })
		},
	})
}

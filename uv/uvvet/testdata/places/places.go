package places

import (
	"context"
	"io"
	"net/netip"
	"slices"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
	"github.com/go-libuv/libuv/uv/worker"
)

func callbacks(l *uv.Loop, s *uvnet.Socket, loop *libuv.Loop, timer *handles.Timer) {
	time.Sleep(1)                                                             // a loop is no proof of being on it
	uv.Run(func(*uv.Loop) { time.Sleep(1) })                                  // want `time.Sleep`
	l.Post(func() { time.Sleep(1) })                                          // want `time.Sleep`
	s.OnData(func([]byte) { time.Sleep(1) })                                  // want `time.Sleep`
	timer.Start(0, 0, func() { time.Sleep(1) })                               // want `time.Sleep`
	reqs.Unlink("").Start(loop, func(error) { time.Sleep(1) })                // want `time.Sleep`
	worker.Start(l, func(*uv.Loop, *worker.Port[int, int]) { time.Sleep(1) }) // want `time.Sleep`
	_ = uvnet.Dialer{Lookup: func(string) *uv.Promise[[]netip.Addr] {
		time.Sleep(1) // want `time.Sleep`
		return nil
	}}
	reqs.QueueWork(loop, func() { time.Sleep(1) }, func(error) {
		time.Sleep(1) // want `time.Sleep`
	})
}

func job(context.Context) (int, error) { time.Sleep(1); return 0, nil }

func offTheLoop(l *uv.Loop, t *uv.Task, ctx context.Context) {
	uv.Go(l, job)
	uv.GoContext(ctx, l, job)
	uv.Work(l, job)
	uv.WorkContext(ctx, l, job)
	uv.GoOn(ctx, uv.NewLane(l), job)
	go job(ctx)
	go func() { time.Sleep(1) }()
	time.AfterFunc(1, func() { time.Sleep(1) })
	uv.Resolved(l, func() { time.Sleep(1) })
	l.OnExit(func(error) { time.Sleep(1) })
	neverCalled := func() { time.Sleep(1) }
	_ = neverCalled
}

func helper()             { deeper() }
func deeper()             { time.Sleep(1) }                   // want `time.Sleep .* \(deeper runs on the loop: see places.go:54\)$`
func generic[T any](T)    { time.Sleep(1) }                   // want `time.Sleep`
func operand() int        { time.Sleep(1); return 0 }         // want `time.Sleep`
func constructor() func() { return func() { time.Sleep(1) } } // want `time.Sleep`

type server struct {
	store  store
	onTick func()
}

func (*server) method() { time.Sleep(1) } // want `time.Sleep`

type store interface{ get() }

type disk struct{}

func (disk) get() { time.Sleep(1) } // want `time.Sleep`

type remote struct{}

func (remote) get() { time.Sleep(1) }

func sequence(yield func(int) bool) { time.Sleep(1) } // want `time.Sleep`

func calls(l *uv.Loop, t *uv.Task, numbers []int, emitter *events.Emitter[int]) {
	helper()
	generic[int](1)
	go println(operand())
	defer func() { time.Sleep(1) }()                              // want `time.Sleep`
	s := &server{store: disk{}, onTick: func() { time.Sleep(1) }} // want `time.Sleep`
	l.NextTick(s.method)
	l.NextTick(constructor())
	s.store.get()
	s.onTick()
	var again func()
	again = func() {
		time.Sleep(1) // want `time.Sleep`
		again()
	}
	l.SetImmediate(again)
	slices.IndexFunc(numbers, func(int) bool { time.Sleep(1); return true }) // want `time.Sleep`
	emitter.On(func(int) { time.Sleep(1) })                                  // want `time.Sleep`
	new(uv.Local[func()]).Run(l, func() { time.Sleep(1) }, func() {
		time.Sleep(1) // want `time.Sleep`
	})
	for range sequence {
	}
}

func emitterWithNoLoop(emitter *events.Emitter[int]) { emitter.On(func(int) { time.Sleep(1) }) }

func retry(fn func())             { func() { fn() }() }
func later(l *uv.Loop, fn func()) { l.SetImmediate(func() { retry(fn) }) }
func offload(l *uv.Loop, fn func()) {
	uv.Go(l, func(context.Context) (int, error) { retry(fn); return 0, nil })
}

// Each caller's function runs only where that caller has it run.
func wrappers(l *uv.Loop, t *uv.Task) {
	retry(func() { time.Sleep(1) })    // want `time.Sleep`
	later(l, func() { time.Sleep(1) }) // want `time.Sleep`
	later(l, func() { l.Sleep(1) })
	offload(l, func() { time.Sleep(1) })
	offload(l, func() { l.Sleep(1) }) // want `uv.Loop.Sleep belongs`
	nest(func() {})
}

func nest(fn func()) {
	nest(func() { fn() })
	nest(func() { fn(); fn() })
}

type step struct {
	blocks bool
	run    func()
}

var steps = []step{{true, func() { time.Sleep(1) }}, {false, func() {}}}

func mixed(l *uv.Loop, t *uv.Task) {
	for _, s := range steps {
		if s.blocks {
			offload(l, s.run)
		} else {
			s.run()
		}
	}
}

func eitherSide(l *uv.Loop, t *uv.Task) {
	if t == nil {
		time.Sleep(1)
		return
	}
	l.Sleep(1).Await(t)
}

func stages(l *uv.Loop, t *uv.Task) {
	uvio.Transform(l, func(io.Writer, io.Reader) error {
		time.Sleep(1)
		l.Sleep(1) // want `uv.Loop.Sleep belongs`
		return nil
	})
	uvio.WrapWriter(func(w io.Writer) io.Writer { time.Sleep(1); return w })
}

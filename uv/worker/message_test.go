package worker_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/worker"
)

func upTo(count int) (numbers []int) {
	for n := range count {
		numbers = append(numbers, n)
	}
	return numbers
}

func sendUpTo(_ *uv.Loop, count int, parent *port) {
	for n := range count {
		testkit.Must(parent.Send(n))
	}
}

func TestMessagesKeepTheirOrderFromBeforeTheStartToTheClose(t *testing.T) {
	const count = 20_000
	var got []int
	run(t, func(l *uv.Loop) {
		w := worker.Start(l, func(l *uv.Loop, parent *port) {
			l.SetImmediate(func() {
				echo(l, parent)
				parent.OnMessage(func(n int) {
					if n == count-100 {
						parent.Close()
					}
				})
			})
		})
		w.OnMessage(func(n int) { got = append(got, n) })
		sent := 0
		for sent < count && testkit.ErrorOf(w.Send(sent)) == nil {
			sent++
		}
		w.OnExit(func(error) {
			assert.Equal(t, upTo(sent), got)
			assert.ErrorIs(t, testkit.ErrorOf(w.Send(0)), worker.ErrClosed)
			assert.Zero(t, w.Buffered())
		})
	})
	assert.Greater(t, len(got), count-100)
}

func TestALateListenerGetsEverythingBeforeTheExit(t *testing.T) {
	var tr trace
	run(t, func(l *uv.Loop) {
		var w *handle
		w = worker.Start(l, func(own *uv.Loop, parent *port) {
			sendUpTo(own, 3, parent)
			assert.NoError(t, l.Post(func() { tr.follow(w) }))
		})
		time.Sleep(20 * time.Millisecond) // most often, the exit is then in the same batch of posts
	})
	assert.Equal(t, []string{"0", "1", "2", "exit"}, tr.events)
}

func TestMessagesWaitForAListenerEvenAfterTheExit(t *testing.T) {
	var got []int
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		w := worker.StartWith(l, 4, sendUpTo)
		testkit.Must(w.Wait().Await(tk))
		for range 4 {
			next, r := uv.WithResolvers[int](l)
			remove := w.OnMessage(r.Resolve)
			got = append(got, testkit.Must(next.Await(tk)))
			remove()
			testkit.Must(l.Sleep(0).Await(tk))
		}
	})
	assert.Equal(t, upTo(4), got)
}

func TestAListenersPanicCostsOneMessage(t *testing.T) {
	var tr trace
	uncaught := 0
	run(t, func(l *uv.Loop) {
		l.OnUncaught(func(error) { uncaught++ })
		tr.follow(worker.StartWith(l, 3, sendUpTo)).OnMessage(func(int) { panic(errBoom) })
	})
	assert.Equal(t, []string{"online", "0", "1", "2", "exit"}, tr.events)
	assert.Equal(t, 3, uncaught)
}

func TestALoopThatHasStoppedHearsNothing(t *testing.T) {
	var tr trace
	run(t, func(l *uv.Loop) {
		tr.follow(worker.Start(l, func(_ *uv.Loop, parent *port) {
			for n := range 100 {
				_, _ = parent.Send(n) // it fails once the parent has stopped
			}
		})).OnMessage(func(int) { l.Stop() })
	})
	assert.Equal(t, []string{"online", "0"}, tr.events)
}

func TestAPortKeepsItsLoopAliveOnlyWhileItListens(t *testing.T) {
	listen := func(p *port) (remove func()) { return p.OnMessage(func(int) {}) }
	for kind, c := range map[string]struct {
		setUp func(p *port)
		alive bool
	}{
		"no listener":     {func(p *port) { p.Ref() }, false},
		"listener":        {func(p *port) { listen(p) }, true},
		"removed":         {func(p *port) { listen(p)() }, false},
		"one of two":      {func(p *port) { listen(p); remove := listen(p); remove(); remove() }, true},
		"added again":     {func(p *port) { listen(p)(); listen(p) }, true},
		"unref":           {func(p *port) { p.Unref(); listen(p) }, false},
		"ref again":       {func(p *port) { listen(p); p.Unref(); p.Ref() }, true},
		"closed":          {func(p *port) { listen(p); p.Close(); p.Ref() }, false},
		"needless drain":  {func(p *port) { p.OnDrain(func() {}) }, false},
		"awaited drain":   {func(p *port) { p.OnDrain(func() {}); sendUpTo(nil, worker.DefaultHighWaterMark, p) }, true},
		"unwatched drain": {func(p *port) { sendUpTo(nil, worker.DefaultHighWaterMark, p) }, false},
		"flush":           {func(p *port) { sendUpTo(nil, 1, p); p.Flush() }, true},
	} {
		alive := false
		testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
			testkit.Must(worker.Start(l, func(l *uv.Loop, parent *port) {
				c.setUp(parent)
				l.SetImmediate(func() {
					l.SetTimeout(10*time.Millisecond, func() { alive = l.Raw().Alive(); l.Stop() }).Unref()
				})
			}).Wait().Await(tk))
		})
		assert.Equal(t, c.alive, alive, kind)
	}
}

func TestASenderLearnsThatTheReceiverIsBehind(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		gate := make(chan struct{})
		w := worker.Start(l, func(l *uv.Loop, parent *port) { <-gate; idle(l, parent) })
		drains := 0
		w.OnDrain(func() { drains++; assert.Zero(t, w.Buffered()) })
		testkit.Must(w.Flush().Await(tk))
		for n := 1; n <= worker.DefaultHighWaterMark+1; n++ {
			assert.Equal(t, n < worker.DefaultHighWaterMark, testkit.Must(w.Send(n)))
			assert.Equal(t, n, w.Buffered())
		}
		close(gate)
		testkit.Must(w.Flush().Await(tk))
		assert.True(t, testkit.Must(w.Send(0)))
		testkit.Must(w.Flush().Await(tk))
		testkit.Must(w.Terminate().Await(tk))
		assert.Equal(t, 1, drains)
	})
}

func TestFlushAlsoWaitsForWhatIsSentMeanwhile(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		gate := make(chan struct{})
		pass := func() { gate <- struct{}{} }
		w := worker.Start(l, func(_ *uv.Loop, parent *port) {
			<-gate
			parent.OnMessage(func(int) { <-gate; <-gate })
		})
		testkit.Must(w.Send(1))
		flushed := w.Flush()
		pass()
		pass() // the worker has said that it has read everything, and is now busy
		testkit.Must(w.Send(2))
		l.SetTimeout(10*time.Millisecond, func() { close(gate) })
		testkit.Must(flushed.Await(tk))
		assert.Zero(t, w.Buffered())
		w.Terminate()
	})
}

func TestAProducerThatWaitsHoldsABoundedNumber(t *testing.T) {
	const count = 300
	for _, mark := range []int{0, 2, 100} {
		for style, produce := range []func(l *uv.Loop, parent *port){
			func(l *uv.Loop, parent *port) {
				testkit.Task(l, func(tk *uv.Task) {
					for n := range count {
						if !testkit.Must(parent.Send(n)) {
							testkit.Must(parent.Flush().Await(tk))
						}
						assert.Less(t, parent.Buffered(), max(mark, 1))
					}
				})
			},
			func(_ *uv.Loop, parent *port) {
				n := 0
				fill := func() {
					for ready := true; ready && n < count; n++ {
						ready = testkit.Must(parent.Send(n))
						assert.LessOrEqual(t, parent.Buffered(), max(mark, 1))
					}
				}
				parent.OnDrain(fill)
				fill()
			},
		} {
			var got []int
			run(t, func(l *uv.Loop) {
				worker.Start(l, func(l *uv.Loop, parent *port) {
					parent.SetHighWaterMark(mark)
					produce(l, parent)
				}).OnMessage(func(n int) { got = append(got, n) })
			})
			assert.Equal(t, upTo(count), got, "mark %d, style %d", mark, style)
		}
	}
}

func TestWhatAWorkerNeverReadIsReported(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		gate := make(chan struct{})
		w := worker.Start(l, func(l *uv.Loop, parent *port) {
			<-gate
			parent.OnMessage(func(int) { l.Stop() })
		})
		for n := range 3 {
			testkit.Must(w.Send(n))
		}
		close(gate)
		for range 2 { // before the exit and after it
			assert.ErrorIs(t, testkit.ErrorOf(w.Flush().Await(tk)), worker.ErrClosed)
		}
		assert.Equal(t, 2, w.Buffered())
	})
}

func TestAFlushThatIsGivenUpLetsTheWorkerEnd(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		w := worker.Start(l, func(_ *uv.Loop, parent *worker.Port[int, int]) {
			testkit.Must(parent.Send(1))
			ctx, cancel := context.WithCancel(t.Context())
			parent.FlushContext(ctx).OnSettled(func(_ struct{}, err error) { assert.ErrorIs(t, err, context.Canceled) })
			cancel()
		})
		assert.Same(t, w.Wait(), w.Wait(), "waiting again costs no memory")
		testkit.Must(w.Wait().Await(tk))
	})
}

func TestEventsHaveTheValuesOfStartAndNoneCrosses(t *testing.T) {
	var user uv.Local[string]
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		var w *worker.Worker[int, string]
		user.Run(l, "starter", func() {
			w = worker.Start(l, func(l *uv.Loop, parent *worker.Port[int, string]) {
				user.Run(l, "late listener", func() {
					parent.OnMessage(func(int) {
						value, _ := user.Get(l)
						testkit.Must(parent.Send(value))
						parent.Close()
					})
				})
			})
		})
		heard := map[string]string{}
		note := func(event string) { heard[event], _ = user.Get(l) }
		user.Run(l, "sender", func() {
			w.SetHighWaterMark(1)
			testkit.Must(w.Send(0))
			w.OnOnline(func() { note("online") })
			w.OnDrain(func() { note("drain") })
			w.OnMessage(func(value string) { note("message:" + value) })
			w.OnExit(func(error) { note("exit") })
		})
		testkit.Must(w.Wait().Await(tk))
		assert.Equal(t, map[string]string{"online": "starter", "drain": "starter", "message:": "starter", "exit": "starter"}, heard)
	})
}

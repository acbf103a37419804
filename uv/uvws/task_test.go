package uvws_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvws"
)

func TestIterationEndsQuietlyOnlyAfterAClosingHandshake(t *testing.T) {
	for _, c := range []struct {
		last frame
		want []error
	}{{closeWith(4000, ""), []error{nil, nil}}, {frame{op: 3}, []error{nil, nil, uvws.ErrProtocol}}} {
		p := openServer(t, uvws.Config{}, idle, text("a"), text("b"), c.last)
		require.NoError(t, p.CloseWrite())
		on(p.loop, func(tk *uv.Task) {
			var got []error
			for _, err := range p.ours.Messages(background, tk) {
				got = append(got, err)
			}
			assert.True(t, slices.EqualFunc(got, c.want, errors.Is), got)
			assert.Equal(t, c.last.op == 3, testkit.ErrorOf(p.ours.Receive(background, tk)) != io.EOF) //nolint:errorlint // it is never wrapped
		})
	}
}

func TestTheRequestsContextCutsOffNoMessageWhenTheClientLeaves(t *testing.T) {
	const messages = 3000
	l, errs := startLoop(t), make(chan []error, 1)
	p := dialRaw(t, listen(l, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
		var got []error
		for _, err := range testkit.Must(uvws.Accept(w, r, uvws.Config{})).Messages(r.Context(), tk) {
			got = append(got, err)
			turns(tk)
		}
		errs <- got
	}))
	testkit.Must(io.WriteString(p, request+"\r\n"))
	p.response()
	p.send(append(slices.Repeat(frames(text("")), messages), closeWith(1000, ""))...)
	require.NoError(t, p.CloseWrite())
	assert.True(t, slices.Equal(make([]error, messages), <-errs))
}

func TestABreakLeavesTheRestForWhoeverComesNext(t *testing.T) {
	onBothSides(t, func(t *testing.T, open opener) {
		p := open(t, uvws.Config{}, func(tk *uv.Task, c *uvws.Conn) {
			for range 2 {
				for m := range c.Messages(background, tk) {
					testkit.Must(c.Send(uvws.Text("task " + string(m.Data))))
					break
				}
			}
			echoByEvents(tk, c)
		})
		p.send(text("a"), text("b"), text("c"), text("d"))
		p.expect(text("task a"), text("task b"), text("c"), text("d"))
		on(p.loop, func(*uv.Task) { p.ours.OffMessage() })
		p.send(text("e"), closeWith(1000, ""))
		p.expect(closeWith(1000, "")) // at once: no loop is left that it would wait for
		assert.Equal(t, uvws.Text("e"), testkit.On(p.loop, func(tk *uv.Task) uvws.Message { return testkit.Must(p.ours.Receive(background, tk)) }))
	})
}

func TestATaskThatTakesNothingLeavesThePeerWaiting(t *testing.T) {
	const messages = 1000 // of 64 KiB, far more than the system holds
	p := openServer(t, uvws.Config{}, idle)
	var sent atomic.Int64
	done, before := make(chan struct{}), testkit.LiveHeap()
	go func() {
		defer close(done)
		for data := p.encode(filler); sent.Load() < messages; sent.Add(1) {
			testkit.Must(p.Write(data))
		}
	}()
	for last := int64(-1); sent.Load() != last || last == 0; on(p.loop, func(tk *uv.Task) {
		for range 50 {
			turns(tk)
		}
	}) {
		last = sent.Load()
	}
	assert.Less(t, sent.Load(), int64(messages))
	assert.Less(t, testkit.LiveHeap()-before, int64(1<<20))
	on(p.loop, func(tk *uv.Task) {
		for range messages {
			assert.Len(t, testkit.Must(p.ours.Receive(background, tk)).Data, len(filler.data))
		}
	})
	<-done
}

func TestACancelledReceiveLosesNoMessageAndKeepsNoMemory(t *testing.T) {
	p, cause := openServer(t, uvws.Config{}, idle), errors.New("enough")
	giveUp := func(times int) {
		on(p.loop, func(tk *uv.Task) {
			for range times {
				ctx, cancel := context.WithCancelCause(background)
				p.loop.SetImmediate(func() { cancel(cause) })
				assert.Equal(t, cause, testkit.ErrorOf(p.ours.Receive(ctx, tk)))
			}
		})
	}
	giveUp(100)
	before := testkit.LiveHeap()
	giveUp(5000)
	assert.Less(t, testkit.LiveHeap()-before, int64(256<<10)) // the runtime keeps spare goroutines for each core
	p.send(text("a"))
	on(p.loop, func(tk *uv.Task) { assert.Equal(t, uvws.Text("a"), testkit.Must(p.ours.Receive(background, tk))) })
}

func TestTasksThatShareAConnectionGetEachMessageOnce(t *testing.T) {
	p := openServer(t, uvws.Config{}, func(tk *uv.Task, c *uvws.Conn) {
		for range 3 {
			testkit.Task(tk.Loop(), func(tk *uv.Task) {
				for m := range c.Messages(background, tk) {
					testkit.Must(c.Send(m))
					turns(tk)
				}
			})
		}
	})
	var all []frame
	for i := range 50 {
		all = append(all, text(strconv.Itoa(i)))
	}
	exchange{send: all, want: all}.run(p, 0)
}

func TestAwaitDrainWaitsForThePeerAndEndsWithTheConnection(t *testing.T) {
	for _, reads := range []bool{true, false} {
		t.Run(fmt.Sprint("the peer reads: ", reads), func(t *testing.T) {
			p, drained := openServer(t, uvws.Config{}, idle), make(chan error, 1)
			messages := p.fill(1 << 20)
			on(p.loop, func(tk *uv.Task) {
				testkit.Task(p.loop, func(tk *uv.Task) { drained <- p.ours.AwaitDrain(background, tk) })
				turns(tk)
			})
			require.Empty(t, drained)
			if reads {
				p.expect(slices.Repeat(frames(filler), messages)...)
			} else {
				require.NoError(t, p.Close())
			}
			assert.Equal(t, reads, <-drained == nil)
		})
	}
}

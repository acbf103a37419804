package uvws_test

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gobwas/ws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvtest"
	"github.com/go-libuv/libuv/uv/uvws"
)

func TestAMessageAboveTheLimitIsRefusedBeforeItIsRead(t *testing.T) {
	for name, c := range map[string]struct {
		limit int
		send  []frame
	}{
		"by default":           {0, frames(binary("").claiming(uvws.DefaultMaxMessageBytes + 1))},
		"the longest length":   {0, frames(binary("a").unfinished(), rest("").claiming(1<<63-1))},
		"one byte over":        {10, frames(text("").claiming(11))},
		"fragments add up":     {10, frames(text("12345").unfinished(), rest("67890").unfinished(), rest("").claiming(1))},
		"it is sent after all": {10, frames(binary(string(make([]byte, 1<<20))))},
	} {
		t.Run(name, func(t *testing.T) {
			onBothSides(t, func(t *testing.T, open opener) {
				send := append(fragments(text("0123456789"), 5), c.send...)
				e := exchange{send, frames(text("0123456789"), closeWith(uvws.MessageTooBig, "")), uvws.ErrTooLarge}
				e.run(open(t, uvws.Config{MaxMessageBytes: c.limit}, echoByEvents), 0)
			})
		})
	}
}

func TestALengthThatIsOnlyClaimedTakesNoMemory(t *testing.T) {
	p := openServer(t, uvws.Config{}, echoByEvents)
	before := testkit.LiveHeap()
	p.send(ping("a"), binary("some").claiming(uvws.DefaultMaxMessageBytes))
	p.expect(pong("a"))
	assert.Less(t, testkit.LiveHeap()-before, int64(1<<20))
}

func TestEndlessEmptyFragmentsAreRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("decodes a million frames")
	}
	p := openServer(t, uvws.Config{}, echoByEvents)
	p.send(text("a").unfinished())
	testkit.Must(p.Write(bytes.Repeat(p.encode(rest("").unfinished()), uvws.MaxEmptyFragments+1)))
	p.expect(closeWith(uvws.MessageTooBig, ""))
	assert.ErrorIs(t, p.expectEnd().Err, uvws.ErrTooLarge)
}

func TestAPeerThatStopsReadingIsClosedAtTheLimit(t *testing.T) {
	onBothSides(t, func(t *testing.T, open opener) {
		p := open(t, uvws.Config{}, idle)
		on(p.loop, func(*uv.Task) {
			var most int
			var ready bool
			var err error
			for data := make([]byte, 100_000); err == nil; most = max(most, p.ours.Buffered()) {
				ready, err = p.ours.Send(uvws.Message{Data: data})
				assert.False(t, ready)
			}
			assert.ErrorIs(t, err, uvws.ErrQueueFull)
			assert.InDelta(t, uvws.DefaultMaxQueuedBytes, most, 200_000)
		})
		status := <-p.closed
		assert.Equal(t, uvws.AbnormalClosure, status.Code)
		assert.ErrorIs(t, status.Err, uvws.ErrQueueFull)
	})
}

func TestOneMessageMayBeLargerThanTheQueue(t *testing.T) {
	p, large := openServer(t, uvws.Config{MaxQueuedBytes: 1000}, idle), testkit.Noise(8<<20)
	on(p.loop, func(*uv.Task) { testkit.Must(p.ours.Send(uvws.Message{Data: large})) })
	p.expect(binary(string(large)))
}

func TestAFloodOfPingsFromAPeerThatDoesNotReadGetsOnePong(t *testing.T) {
	const pings = 5000
	heard := make(chan string)
	p := openServer(t, uvws.Config{}, func(_ *uv.Task, c *uvws.Conn) {
		c.OnMessage(func(m uvws.Message) { heard <- string(m.Data) })
	})
	messages := p.fill(1 << 20)
	for i := range pings {
		p.send(ping(strconv.Itoa(i + 1)))
	}
	p.send(text("over"))
	<-heard
	p.expect(slices.Repeat(frames(filler), messages)...)
	p.expect(pong(strconv.Itoa(pings)))
}

func TestAFloodOfMessagesLetsTheLoopTurn(t *testing.T) {
	const messages = 200
	for _, style := range []string{"events", "iteration"} {
		t.Run(style, func(t *testing.T) {
			seen, seenAtFirstTurn := 0, make(chan int, 1)
			work := func(l *uv.Loop) {
				seen++
				if seen == 1 {
					l.SetImmediate(func() { seenAtFirstTurn <- seen })
				}
				time.Sleep(time.Millisecond)
			}
			p := openServer(t, uvws.Config{}, func(tk *uv.Task, c *uvws.Conn) {
				if style == "events" {
					c.OnMessage(func(uvws.Message) { work(c.Loop()) })
					return
				}
				for range c.Messages(background, tk) {
					work(c.Loop())
				}
			})
			p.send(append(slices.Repeat(frames(text("")), messages), closeWith(1000, ""))...)
			assert.Less(t, <-seenAtFirstTurn, messages/2)
			p.expect(closeWith(1000, ""))
			p.expectEnd()
			on(p.loop, func(*uv.Task) { assert.Equal(t, messages, seen) })
		})
	}
}

func TestAPeerThatAnswersPingsStaysAndOneThatStopsIsClosed(t *testing.T) {
	onBothSides(t, func(t *testing.T, open opener) {
		p := open(t, uvws.Config{}, idle)
		for range 3 {
			advance(p.loop, uvws.DefaultPingInterval)
			p.expect(ping(""))
			p.send(pong(""))
			p.sync()
		}
		advance(p.loop, uvws.DefaultPingInterval)
		p.expect(ping(""))
		advance(p.loop, uvws.DefaultPingInterval-time.Millisecond)
		require.Empty(t, p.closed)
		advance(p.loop, time.Millisecond)
		status := p.expectEnd()
		assert.ErrorIs(t, status.Err, uvws.ErrNoPong)
		assert.ErrorIs(t, status.Err, os.ErrDeadlineExceeded)
	})
}

func TestVirtualTimeWaitsForARealPeersAnswers(t *testing.T) {
	url := "ws://" + listen(startLoop(t), accepting(uvws.Config{}, make(chan error, 1))).Addr().String()
	uvtest.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		c := testkit.Must(uvws.Dial(background, l, url, uvws.Config{}).Await(tk))
		testkit.Must(l.Sleep(10 * uvws.DefaultPingInterval).Await(tk))
		require.NoError(t, c.Close(4000, ""))
		assert.Equal(t, io.EOF, testkit.ErrorOf(c.Receive(background, tk)))
	}, uvtest.VirtualTime(), uvtest.Timeout(time.Minute))
}

// whileBusy runs fn in a check phase that takes d, so that timers are due before the next poll.
func whileBusy(l *uv.Loop, d time.Duration, fn func()) {
	on(l, func(tk *uv.Task) {
		l.SetImmediate(func() {
			fn()
			time.Sleep(time.Millisecond) // for a system whose loopback is not synchronous
			uvtest.Block(l, d)
		})
		turns(tk)
	})
}

func TestAnswersThatCameWhileTheLoopWasBusyCount(t *testing.T) {
	p := openServer(t, uvws.Config{}, idle)
	advance(p.loop, uvws.DefaultPingInterval)
	p.expect(ping(""))
	whileBusy(p.loop, 10*uvws.DefaultPingInterval, func() { p.send(pong("")) })
	p.expect(ping(""))

	on(p.loop, func(*uv.Task) { assert.NoError(t, p.ours.Close(1000, "")) })
	p.expect(closeWith(1000, ""))
	whileBusy(p.loop, 10*uvws.DefaultCloseTimeout, func() { p.send(closeWith(1000, "")) })
	assert.Equal(t, uvws.Status{Code: 1000}, p.expectEnd())
}

// readSome reads messages until our side can tell.
func (p *peer) readSome() (messages int) {
	buffered := func() int { return testkit.On(p.loop, func(*uv.Task) int { return p.ours.Buffered() }) }
	for before := buffered(); buffered() > before-len(filler.data); messages++ {
		p.expect(filler)
	}
	return messages
}

func TestASlowButSteadyReaderOutlastsPingsAndTheCloseTimeout(t *testing.T) {
	p := openServer(t, uvws.Config{MaxQueuedBytes: 1 << 30}, idle)
	left := p.fill(24 << 20)
	for range 3 {
		advance(p.loop, uvws.DefaultPingInterval)
		left -= p.readSome()
	}
	on(p.loop, func(*uv.Task) { assert.NoError(t, p.ours.Close(1000, "")) })
	for range 2 {
		left -= p.readSome()
		advance(p.loop, uvws.DefaultCloseTimeout)
	}
	p.expect(slices.Repeat(frames(filler), left)...)
	p.expect(ping(""), ping(""), ping(""), closeWith(1000, ""))
	p.send(closeWith(1000, ""))
	assert.Equal(t, uvws.Status{Code: 1000}, p.expectEnd())
}

func TestAPeerIsNotBlamedForPongsThatWeHaveNotRead(t *testing.T) {
	p := openServer(t, uvws.Config{}, func(tk *uv.Task, c *uvws.Conn) {
		echoByEvents(tk, c)
		c.Pause()
	})
	waiting := slices.Repeat(frames(text(strings.Repeat("x", 1000))), 80)
	p.send(waiting...)
	for range 4 {
		advance(p.loop, uvws.DefaultPingInterval)
		p.expect(ping(""))
		p.send(pong(""))
	}
	on(p.loop, func(*uv.Task) { p.ours.Resume() })
	p.expect(waiting...)
}

func TestAPeerThatSendsAndNeverReadsIsClosedThoughWeWaitForIt(t *testing.T) {
	p := openServer(t, uvws.Config{}, echoByIteration)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for data, err := p.encode(filler), error(nil); err == nil; {
			_, err = p.Write(data)
		}
	}()
	for len(p.closed) == 0 {
		if testkit.On(p.loop, func(*uv.Task) int { return p.ours.Buffered() }) > 0 {
			advance(p.loop, uvws.DefaultPingInterval)
		}
	}
	assert.ErrorIs(t, (<-p.closed).Err, uvws.ErrNoPong)
	_ = p.Close()
	<-done
}

func TestAClosingHandshakeThatNeverEndsIsCutOff(t *testing.T) {
	for name, c := range map[string]struct {
		answer []frame
		want   uvws.Status
	}{
		"no answer":            {nil, uvws.Status{Code: uvws.AbnormalClosure, Err: uvws.ErrCloseTimeout}},
		"only other frames":    {frames(text("a"), pong(""), ping("")), uvws.Status{Code: uvws.AbnormalClosure, Err: uvws.ErrCloseTimeout}},
		"an answer and no end": {frames(closeWith(4001, "")), uvws.Status{Code: 4001}},
	} {
		t.Run(name, func(t *testing.T) {
			onBothSides(t, func(t *testing.T, open opener) {
				p := open(t, uvws.Config{}, idle)
				p.sync()
				on(p.loop, func(*uv.Task) { assert.NoError(t, p.ours.Close(4000, "")) })
				p.expect(closeWith(4000, ""))
				advance(p.loop, uvws.DefaultCloseTimeout-time.Millisecond)
				p.send(c.answer...)
				if c.want.Err == nil {
					require.Equal(t, io.EOF, testkit.ErrorOf(ws.ReadHeader(p.reader)))
				}
				require.Empty(t, p.closed)
				advance(p.loop, time.Millisecond)
				assert.Equal(t, c.want, <-p.closed)
			})
		})
	}
}

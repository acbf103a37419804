package uvws_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvws"
)

// record listens for every event, and sends a line for each.
func record(c *uvws.Conn, log chan<- string) {
	c.OnMessage(func(m uvws.Message) { log <- fmt.Sprintf("message %s %v", m.Data, m.Text) })
	c.OnPing(func(data []byte) { log <- "ping " + string(data) })
	c.OnPong(func(data []byte) { log <- "pong " + string(data) })
	c.OnError(func(error) { log <- "error" })
	c.OnClose(func(s uvws.Status) { log <- fmt.Sprint("close ", s.Code, s.Reason) })
}

func expectLog(t *testing.T, log <-chan string, want ...string) {
	t.Helper()
	for _, line := range want {
		require.Equal(t, line, <-log)
	}
}

func TestEventsComeInTheOrderOfTheFrames(t *testing.T) {
	onBothSides(t, func(t *testing.T, open opener) {
		log := make(chan string, 10)
		p := open(t, uvws.Config{}, func(_ *uv.Task, c *uvws.Conn) { record(c, log) })
		p.send(text("a"), ping("b"), binary("c"), pong("d"), frame{op: 3})
		p.expect(pong("b"), closeWith(uvws.ProtocolError, ""))
		p.expectEnd()
		expectLog(t, log, "message a true", "ping b", "message c false", "pong d", "error", "close 1006")
	})
}

func TestListenersThatComeAfterTheEndLoseNothing(t *testing.T) {
	onBothSides(t, func(t *testing.T, open opener) {
		p, log := open(t, uvws.Config{}, idle, text("a"), text("b"), closeWith(4000, "bye")), make(chan string, 10)
		p.expect(closeWith(4000, ""))
		p.expectEnd()
		on(p.loop, func(*uv.Task) { record(p.ours, log) })
		expectLog(t, log, "message a true", "message b true", "close 4000bye")
		assert.Empty(t, p.closed, "the first listener is not called again")
	})
}

func TestPauseTakesEffectAtOnceAndHoldsThePeersClose(t *testing.T) {
	p := openServer(t, uvws.Config{}, func(_ *uv.Task, c *uvws.Conn) {
		c.OnMessage(func(m uvws.Message) {
			testkit.Must(c.Send(m))
			c.Pause()
		})
	})
	p.send(text("a"), text("b"), ping("c"), closeWith(1000, ""))
	p.expect(text("a"), pong("c"))
	on(p.loop, func(*uv.Task) { p.ours.Resume() })
	p.expect(text("b"), closeWith(1000, ""))
	assert.NoError(t, p.expectEnd().Err)
}

func TestAConnectionThatStaysPausedStillCloses(t *testing.T) {
	log := make(chan string, 10)
	p := openServer(t, uvws.Config{}, func(_ *uv.Task, c *uvws.Conn) {
		c.Pause()
		record(c, log)
	}, text("a"), ping("b"), closeWith(1000, ""))
	p.expect(pong("b"))
	advance(p.loop, uvws.DefaultCloseTimeout)
	p.expect(closeWith(1000, ""))
	p.expectEnd()
	expectLog(t, log, "ping b", "message a true", "close 1000")
}

func TestAListenersPanicLosesNoOtherEvent(t *testing.T) {
	log := make(chan string, 10)
	p := openServer(t, uvws.Config{}, func(_ *uv.Task, c *uvws.Conn) {
		c.Loop().OnUncaught(func(err error) { log <- errors.Unwrap(err).Error() })
		c.OnMessage(func(m uvws.Message) { panic(errors.New(string(m.Data))) })
		c.OnError(func(error) { panic(errors.New("error")) })
		c.OnClose(func(uvws.Status) { panic(errors.New("close")) })
		c.OnClose(func(uvws.Status) { log <- "last" })
	})
	p.send(text("a"), text("b"), text("c"))
	require.NoError(t, p.CloseWrite())
	expectLog(t, log, "a", "b", "c", "error", "close", "last")
}

func TestASocketThatEndsWithoutACloseFrameIsAbnormal(t *testing.T) {
	onBothSides(t, func(t *testing.T, open opener) {
		p := open(t, uvws.Config{}, echoByIteration)
		p.send(text("whole"), text("half").unfinished())
		require.NoError(t, p.CloseWrite())
		p.expect(text("whole"))
		assert.Equal(t, uvws.Status{Code: uvws.AbnormalClosure, Err: uvws.ErrNoCloseFrame}, p.expectEnd())

		p = open(t, uvws.Config{}, idle)
		require.NoError(t, errors.Join(p.SetLinger(0), p.Close()))
		status := <-p.closed
		assert.Equal(t, uvws.AbnormalClosure, status.Code)
		assert.Error(t, status.Err)
	})
}

func TestAClientThatLeftBeforeAcceptIsRefused(t *testing.T) {
	l, errs := startLoop(t), make(chan error, 1)
	p := dialRaw(t, listen(l, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
		_, _ = testkit.Never(l).AwaitContext(r.Context(), tk)
		errs <- testkit.ErrorOf(uvws.Accept(w, r, uvws.Config{}))
	}))
	testkit.Must(io.WriteString(p, request+"\r\n"))
	require.NoError(t, p.CloseWrite())
	assert.ErrorIs(t, <-errs, uvws.ErrClosed)
}

func TestSendCopiesAndGathersATurnsFrames(t *testing.T) {
	onBothSides(t, func(t *testing.T, open opener) {
		p := open(t, uvws.Config{}, idle)
		var want []frame
		on(p.loop, func(tk *uv.Task) {
			data := make([]byte, 100)
			for i := range 50 {
				data[0] = byte(i)
				want = append(want, binary(string(data)))
				assert.True(t, testkit.Must(p.ours.Send(uvws.Message{Data: data})))
				testkit.Must(uv.Resolved(p.loop, 0).Await(tk))
			}
			assert.GreaterOrEqual(t, p.ours.Buffered(), 50*102, "nothing is written before the check phase")
			turns(tk)
			assert.Zero(t, p.ours.Buffered())
		})
		p.expect(want...)
	})
}

func TestASenderThatWaitsForDrainQueuesLittleAndLetsTheLoopTurn(t *testing.T) {
	const messages = 8000
	onBothSides(t, func(t *testing.T, open opener) {
		sent, most, sentAtFirstTurn := 0, 0, 0
		p := open(t, uvws.Config{}, func(_ *uv.Task, c *uvws.Conn) {
			produce := func() {
				for ready := true; ready && sent < messages; sent++ {
					ready = testkit.Must(c.Send(uvws.Text(fmt.Sprintf("%1000d", sent))))
					most = max(most, c.Buffered())
				}
			}
			c.Loop().SetImmediate(func() { sentAtFirstTurn = sent })
			c.OnDrain(produce)
			produce()
		})
		for i := range messages {
			p.expect(text(fmt.Sprintf("%1000d", i)))
		}
		on(p.loop, func(*uv.Task) {
			assert.Less(t, most, 200<<10)
			assert.Less(t, sentAtFirstTurn, 100)
		})
	})
}

func TestFramesAreNotLostToAnyWayOfEnding(t *testing.T) {
	for name, end := range map[string]func(p *peer){
		"Close":              func(p *peer) { _ = p.ours.Close(1000, "") },
		"Terminate":          func(p *peer) { p.ours.Terminate() },
		"Stop":               func(p *peer) { p.loop.Stop() },
		"the server's Close": func(p *peer) { p.server.Close() },
		"Shutdown":           func(p *peer) { p.server.Shutdown(background) },
	} {
		t.Run(name, func(t *testing.T) {
			p := openServer(t, uvws.Config{}, idle)
			require.NoError(t, p.loop.Post(func() {
				testkit.Must(p.ours.Send(uvws.Text("last words")))
				end(p)
			}))
			p.expect(text("last words"))
		})
	}
}

func TestFramesCanBeSentAsTheLoopEnds(t *testing.T) {
	p := openServer(t, uvws.Config{}, func(tk *uv.Task, c *uvws.Conn) {
		c.Loop().OnExit(func(error) { testkit.Must(c.Send(uvws.Text("from a hook"))) })
		defer c.Close(uvws.GoingAway, "from a task")
		_, _ = c.Receive(background, tk)
	})
	p.sync()
	p.loop.Stop()
	p.expect(text("from a hook"), closeWith(uvws.GoingAway, "from a task"))
}

func TestMessagesArriveUntilThePeerAnswersClose(t *testing.T) {
	onBothSides(t, func(t *testing.T, open opener) {
		log := make(chan string, 10)
		p := open(t, uvws.Config{}, func(_ *uv.Task, c *uvws.Conn) {
			record(c, log)
			assert.NoError(t, errors.Join(c.Close(4000, "first"), c.Close(4001, "second")))
			assert.ErrorIs(t, testkit.ErrorOf(c.Send(uvws.Text("late"))), net.ErrClosed)
			assert.ErrorIs(t, c.Ping(nil), uvws.ErrClosed)
		})
		p.expect(closeWith(4000, "first"))
		p.send(text("a"), closeWith(4000, "ok"))
		assert.NoError(t, p.expectEnd().Err)
		expectLog(t, log, "message a true", "close 4000ok")
	})
}

func TestCloseFindsTheAnswerBehindMessagesThatNobodyTakes(t *testing.T) {
	p := openServer(t, uvws.Config{}, idle)
	on(p.loop, func(*uv.Task) { assert.NoError(t, p.ours.Close(1000, "")) })
	p.send(append(slices.Repeat(frames(filler), 20), closeWith(1000, ""))...)
	p.expect(closeWith(1000, ""))
	assert.Equal(t, uvws.Status{Code: 1000}, p.expectEnd())
}

func TestACloseReasonIsAlwaysSentAsValidText(t *testing.T) {
	for reason, want := range map[string]string{
		"a\r\nb\x00":                   "a\r\nb\x00",
		"a\xffb":                       "a\uFFFDb",
		strings.Repeat("x", 200):       strings.Repeat("x", 123),
		"x" + strings.Repeat("€", 100): "x" + strings.Repeat("€", 40),
	} {
		p := openServer(t, uvws.Config{}, func(_ *uv.Task, c *uvws.Conn) { assert.NoError(t, c.Close(4000, reason)) })
		p.expect(closeWith(4000, want))
	}
}

func TestTerminateDeliversNoMoreMessages(t *testing.T) {
	log := make(chan string, 10)
	p := openServer(t, uvws.Config{}, func(_ *uv.Task, c *uvws.Conn) {
		record(c, log)
		c.OnMessage(func(uvws.Message) { c.Terminate() })
	})
	p.send(text("a"), text("b"))
	expectLog(t, log, "message a true", "error", "close 1006")
}

func TestShutdownClosesWith1001AndWaitsOnlyASecondForTheAnswer(t *testing.T) {
	for _, answers := range []bool{true, false} {
		p, down := openServer(t, uvws.Config{}, echoByIteration), make(chan error, 1)
		p.sync()
		on(p.loop, func(*uv.Task) {
			testkit.Task(p.loop, func(tk *uv.Task) { down <- testkit.ErrorOf(p.server.Shutdown(background).Await(tk)) })
		})
		p.expect(closeWith(uvws.GoingAway, ""))
		require.Empty(t, down)
		if answers {
			p.send(closeWith(uvws.GoingAway, ""))
			assert.Equal(t, uvws.Status{Code: uvws.GoingAway}, p.expectEnd())
		} else {
			advance(p.loop, time.Second)
			assert.ErrorIs(t, p.expectEnd().Err, uvws.ErrCloseTimeout)
		}
		assert.NoError(t, <-down)
	}
}

func TestAnUnreferencedConnectionLetsTheLoopEnd(t *testing.T) {
	testkit.NoLeaks(t)
	url, accept := rawServer(t)
	ended := make(chan error)
	go func() {
		ended <- uv.Run(func(l *uv.Loop) {
			testkit.Task(l, func(tk *uv.Task) {
				c := testkit.Must(uvws.Dial(background, l, url, uvws.Config{}).Await(tk))
				testkit.Must(c.Send(uvws.Text("sent")))
				c.Unref()
			})
		})
	}()
	p := accept()
	_, head := p.switching()
	testkit.Must(io.WriteString(p, head+"\r\n"))
	p.expect(text("sent"))
	assert.NoError(t, <-ended)
}

func TestMisuseIsRefusedAndLeavesTheConnectionOpen(t *testing.T) {
	p := openServer(t, uvws.Config{}, idle)
	c := p.ours
	assert.ErrorIs(t, testkit.ErrorOf(c.Send(uvws.Text("a"))), uv.ErrWrongGoroutine)
	assert.ErrorIs(t, c.Close(1000, ""), uv.ErrWrongGoroutine)
	assert.ErrorIs(t, testkit.ErrorOf(c.Receive(background, nil)), uv.ErrWrongGoroutine)
	assert.ErrorIs(t, testkit.PanicOf(c.Pause), uv.ErrWrongGoroutine)
	assert.Error(t, testkit.ErrorOf(new(uvws.Conn).Send(uvws.Text("a"))))
	on(p.loop, func(tk *uv.Task) {
		var noContext context.Context
		assert.ErrorIs(t, testkit.ErrorOf(c.Send(uvws.Text("\xff"))), uvws.ErrNotUTF8)
		assert.ErrorContains(t, c.Ping(make([]byte, 126)), "125 bytes")
		for _, code := range []uvws.Code{0, uvws.NoStatus, uvws.AbnormalClosure, 2000, 5000} {
			assert.ErrorContains(t, c.Close(code, ""), "cannot be sent")
		}
		assert.ErrorIs(t, testkit.PanicOf(func() { c.OnMessage(nil) }), libuv.ErrNilCallback)
		assert.ErrorIs(t, c.AwaitDrain(background, nil), uv.ErrWrongTask)
		assert.Error(t, testkit.ErrorOf(c.Receive(noContext, tk)))
		c.OnMessage(func(uvws.Message) {})
		assert.ErrorContains(t, testkit.ErrorOf(c.Receive(background, tk)), "OffMessage")
	})
	p.sync()
	p.loop.Stop()
	require.NoError(t, p.loop.Wait())
	assert.ErrorIs(t, testkit.ErrorOf(c.Send(uvws.Text("a"))), uv.ErrStopped)
	assert.NotPanics(t, c.Terminate)
}

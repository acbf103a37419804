package uvio_test

import (
	"net"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

const brief = 20 * time.Millisecond

// sendWhileBusy has the peer send a byte in the check phase, and keeps the loop from polling
// until a timer that is set now for brief is overdue.
func sendWhileBusy(l *uv.Loop, peer net.Conn) {
	l.SetImmediate(func() {
		testkit.Must(peer.Write([]byte{1}))
		time.Sleep(2 * brief)
	})
}

func TestWhatCameWhileTheLoopWasBusyIsNoTimeout(t *testing.T) {
	withPeer(t, func(tk *uv.Task, s *uvnet.Socket, peer net.Conn) {
		l := tk.Loop()
		first, r := uv.WithResolvers[string](l)
		s.OnTimeout(func() { r.Resolve("timeout") })
		s.OnData(func([]byte) { r.Resolve("data") })
		s.SetTimeout(brief)
		sendWhileBusy(l, peer)
		assert.Equal(t, "data", testkit.Must(first.Await(tk)))

		sendWhileBusy(l, peer)
		assert.Equal(t, 1, testkit.Must(s.Blocking().ReadWithin(brief, []byte{0})))

		// The deadline is set once the read waits, or a slow machine could miss it at the start.
		read := uv.Async(l, func(*uv.Task) (int, error) { return s.Blocking().Read([]byte{0}) })
		testkit.Must(peer.Write([]byte{1}))
		require.NoError(t, s.Blocking().SetReadDeadline(time.Now().Add(10*brief)))
		l.NextTick(func() { l.SetImmediate(func() { time.Sleep(11 * brief) }) })
		assert.Equal(t, 1, testkit.Must(read.Await(tk)))
	})
}

func TestAPeerThatTakesNothingStalls(t *testing.T) {
	withPeer(t, func(_ *uv.Task, s *uvnet.Socket, _ net.Conn) {
		s.SetStallTimeout(brief)
		_, err := s.Writer().Write(make([]byte, pastSystemBuffers))
		assert.ErrorIs(t, err, uvio.ErrStalled)
		assert.ErrorIs(t, s.Err(), os.ErrDeadlineExceeded)
	})
}

func TestASteadyReaderIsNeitherStalledNorIdle(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs the system to say how much it holds")
	}
	withPeer(t, func(tk *uv.Task, s *uvnet.Socket, peer net.Conn) {
		l := tk.Loop()
		testkit.Must(s.Send(make([]byte, pastSystemBuffers)))
		// Each step is on the loop, so however slow the machine, no timer can pass two of them.
		step := func() {
			for before, p := look.Unsent(s.Handle()), make([]byte, 4096); look.Unsent(s.Handle()) >= before; {
				testkit.Must(peer.Read(p))
			}
		}
		s.SetStallTimeout(2 * brief)
		s.SetTimeout(2 * brief)
		s.OnTimeout(func() { t.Error("it was called idle") })
		for range 8 {
			step()
			testkit.Must(l.Sleep(brief / 2).Await(tk))
		}
		assert.NoError(t, s.Err())
	})
}

func TestAHangUpIsSeenBehindUnreadData(t *testing.T) {
	sizes := []int{1}
	if runtime.GOOS == "linux" {
		sizes = append(sizes, 2*uvio.HighWaterMark+1000) // so that the stream stops reading
	}
	for _, size := range sizes {
		withPeer(t, func(tk *uv.Task, s *uvnet.Socket, peer net.Conn) {
			l := tk.Loop()
			defer l.Hold()()
			hungUp, r := uv.WithResolvers[int](l)
			s.OnHangUp(func() { r.Resolve(0) })
			go func() {
				testkit.Must(peer.Write(make([]byte, size)))
				_ = peer.Close()
			}()
			testkit.Must(hungUp.Await(tk))
			assert.Len(t, testkit.Must(readAll(l, s.Reader()).Await(tk)), size)
		})
	}
}

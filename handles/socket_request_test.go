package handles_test

import (
	"math/rand/v2"
	"runtime"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
)

func TestWritesOfAnySizeInBurstsLeaveEarlierOnesAlone(t *testing.T) {
	forEachStream(t, func(t *testing.T, loop *libuv.Loop, w, r handles.Stream) {
		random, got := rand.New(rand.NewPCG(1, 2)), read(t, r)
		var finished []*reqs.Write
		for _, burst := range []int{1, 1, 3, 200, 1, 20} {
			var sent []byte
			var requests []*reqs.Write
			calls := 0
			for range burst {
				data := testkit.Noise(random.IntN(1 << random.IntN(13)))
				sent = append(sent, data...)
				requests = append(requests, must(w.Write(data, func(err error) {
					assert.NoError(t, err)
					calls++
				})))
			}
			assert.ErrorIs(t, testkit.ErrorOf(w.Writev(nil, nil)), libuv.EINVAL)
			for _, request := range finished {
				require.False(t, request.Pending())
			}
			testkit.Until(t, loop, func() bool { return calls == burst })
			got.expect(t, loop, string(sent))
			finished = append(finished, requests...)
		}
	})
}

func TestAFinishedSendKeepsNeitherItsBufferNorItsCallback(t *testing.T) {
	loop := testkit.NewLoop(t)
	udp := must(handles.NewUDP(loop))
	require.NoError(t, udp.Bind(anyLoopbackPort, 0))
	buffer, sent := new([5000]byte), new(testkit.Outcome)
	weakBuffer, weakOutcome := weak.Make(buffer), weak.Make(sent)
	request := must(udp.Send(buffer[:], must(udp.LocalAddr()), sent.Done))
	require.NoError(t, sent.Await(t, loop))
	runtime.GC()
	assert.Nil(t, weakBuffer.Value())
	assert.Nil(t, weakOutcome.Value())
	assert.False(t, request.Pending())
}

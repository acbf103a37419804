//go:build unix

package cluster

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/inet"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

func frameOf(topic, payload string) []byte {
	return append(binary.LittleEndian.AppendUint32(nil, uint32(len(payload))), string(rune(len(topic)))+topic+payload...)
}

// eventsOf gives a channel its input in reads of one size, and returns what comes of that.
func eventsOf(t *testing.T, input []byte, readSize int) (events []any) {
	ours, theirs, err := handles.SocketPair()
	require.NoError(t, err)
	defer theirs.Close()
	defer ours.Close()
	require.NoError(t, uv.Run(func(l *uv.Loop) {
		c := new(channel)
		c.open(l, testkit.Must(inet.OpenPipe(l.Raw(), ours, false)), func(message controlMessage) { events = append(events, message) }, func() {})
		Topic[string]("s").On(c, func(text string) { events = append(events, text) })
		Topic[[]int]("n").On(c, func(numbers []int) { events = append(events, numbers) })
		c.OnError(func(err error) { events = append(events, err.Error()) })
		testkit.Task(l, func(tk *uv.Task) {
			for read := range slices.Chunk(input, readSize) {
				if !c.stream.Closed() {
					c.receive(read)
				}
				ticked, r := uv.WithResolvers[int](l)
				l.NextTick(func() { r.Resolve(0) })
				testkit.Must(ticked.Await(tk))
			}
			c.stream.Close()
		})
	}))
	return events
}

func TestFramesKeepTheirFormat(t *testing.T) {
	input := "\x03\x00\x00\x00\x01s\x00hi" + "\x03\x00\x00\x00\x01n[1]" + "\x0f\x00\x00\x00\x00" + `{"Act":"leave"}` + "garbage"
	assert.Equal(t, []any{"hi", []int{1}, controlMessage{Act: actLeave}, errBadFrame.Error()}, eventsOf(t, []byte(input), len(input)))
}

func FuzzFramesDoNotDependOnHowTheyAreRead(f *testing.F) {
	f.Add(slices.Concat(frameOf("s", "\x00text"), frameOf("n", "[1,2]"), frameOf("", `{"Act":"bind","Listener":1}`)), uint8(0))
	f.Add(slices.Concat(frameOf("n", "\x00"), frameOf("unheard", ""), frameOf("", "{"), frameOf("s", `"a"`), []byte("garbage")), uint8(6))
	f.Fuzz(func(t *testing.T, input []byte, readSize uint8) {
		assert.Equal(t, eventsOf(t, input, len(input)+1), eventsOf(t, input, int(readSize)+1))
	})
}

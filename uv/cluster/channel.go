package cluster

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
	"github.com/go-libuv/libuv/uv/uvio"
)

// A frame is a header, a topic and JSON. The header has the length of the JSON in
// four bytes, and that of the topic in one. The cluster's own frames have no topic.
const headerSize, longestTopic = 5, math.MaxUint8

var errBadFrame = errors.New("cluster: the other process has written something that is no message")

// A control is a frame of the cluster's own.
type control struct {
	Act      act
	Listener uint32      `json:",omitzero"` // the worker's number for it
	Place    place       `json:",omitzero"`
	Address  string      `json:",omitzero"` // that was bound
	Code     libuv.Errno `json:",omitzero"`
	Cause    string      `json:",omitzero"`
}

type act string

const (
	actOnline    act = "online"
	actBind      act = "bind" // is answered by bound
	actBound     act = "bound"
	actListening act = "listening"
	actUnlisten  act = "unlisten"
	actLeave     act = "leave" // an order from the primary, or notice from a worker
)

// A place is what a worker asks to listen on. Index tells its several ports 0 apart.
type place struct {
	Network, Address string
	Index            int
}

// A channel is one end of the messages between the primary and a worker.
type channel struct {
	loop      *uv.Loop
	stream    *uvio.Stream
	onControl func(control)
	onError   events.Emitter[error]

	topics  map[string]*mailbox
	held    int    // bytes that wait for a listener
	partial []byte // the start of a frame
}

// patient leaves the end of a channel to its reading side. Failing on a write would
// drop the last messages of a process that has gone.
type patient struct{ uvio.HandleDevice }

func (d patient) Write(f *uvio.Feed, p []byte) (int, bool, error) {
	n, err := d.Handle.TryWrite(p)
	switch {
	case n == len(p), err != nil && !errors.Is(err, libuv.EAGAIN):
		return len(p), false, nil
	case n > 0:
		return n, false, nil
	}
	// One byte is enough to learn when there is room.
	_, err = d.Handle.Write([]byte{p[0]}, func(error) { f.Flushed(nil) })
	return 1, err == nil, nil
}

func (c *channel) open(l *uv.Loop, pipe *handles.Pipe, onControl func(control), onEnd func()) {
	c.loop, c.onControl, c.topics = l, onControl, map[string]*mailbox{}
	c.stream = uvio.New(l, patient{uvio.HandleDevice{Handle: pipe}}, uvio.Options{Readable: true, Writable: true, Quiet: true})
	c.stream.OnDataBorrowed(c.receive)
	c.stream.OnClose(func(error) { l.NextTick(onEnd) }) // behind any frame that a panic has delayed
}

func (c *channel) send(op, topic string, value any) (ready bool, err error) {
	payload, err := json.Marshal(value)
	switch {
	case err != nil:
		return false, core.Refuse(op, err)
	case len(payload) > MaxMessage:
		return false, core.Refuse(op, fmt.Errorf("%w: it has %d bytes", ErrTooLarge, len(payload)))
	}
	frame := binary.LittleEndian.AppendUint32(make([]byte, 0, headerSize+len(topic)+len(payload)), uint32(len(payload)))
	frame = append(append(append(frame, byte(len(topic))), topic...), payload...)
	if ready, err = c.stream.Send(frame); err != nil {
		return false, core.Refuse(op, ErrDisconnected)
	}
	return ready, nil
}

// tell sends a control, which nobody needs once the channel has ended.
func (c *channel) tell(message control) { _, _ = c.send("", "", message) }

// receive gives each frame a tick of its own, as Node does, so that a listener's panic
// costs no other. Those ticks keep the bytes, which are therefore never written again.
func (c *channel) receive(p []byte) {
	rest := append(c.partial, p...) //nolint:gocritic // what is left of it goes back below
	for len(rest) >= headerSize {
		size, topicEnd := binary.LittleEndian.Uint32(rest), headerSize+int(rest[4])
		if size > MaxMessage {
			c.stream.Close()
			module.Fail(&c.onError, errBadFrame)
			return
		}
		end := topicEnd + int(size)
		if len(rest) < end {
			rest = slices.Grow(rest, end-len(rest))
			break
		}
		topic, payload := rest[headerSize:topicEnd], rest[topicEnd:end]
		c.loop.NextTick(func() { c.dispatch(topic, payload) })
		rest = rest[end:]
	}
	if c.partial = rest; len(rest) == 0 {
		c.partial = nil
	}
}

func (c *channel) dispatch(topic, payload []byte) {
	if len(topic) > 0 {
		c.deliver(topic, payload)
		return
	}
	var message control
	if json.Unmarshal(payload, &message) != nil {
		module.Fail(&c.onError, errBadFrame)
		return
	}
	c.onControl(message)
}

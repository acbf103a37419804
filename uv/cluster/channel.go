package cluster

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
	"github.com/go-libuv/libuv/uv/uvio"
)

// A frame is a header, a topic and a payload. The header has the payload's length in
// four bytes, and that of the topic in one. The cluster's own frames have no topic.
const (
	headerSize   = 5
	longestTopic = math.MaxUint8
	longestFrame = headerSize + longestTopic + longestPayload
)

// keptInbox is the largest buffer that an idle channel keeps.
const keptInbox = 256 << 10

var errBadFrame = errors.New("cluster: the other process has written something that is no message")

// A control is a frame of the cluster's own. Its fields' names are part of the wire format.
type control struct {
	Act      act
	Listener uint32      `json:",omitzero"` // the worker's number for it
	Place    endpoint    `json:",omitzero"`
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

// An endpoint is what a worker asks to listen on. Index tells its several ports 0 apart.
type endpoint struct {
	Network, Address string
	Index            int
}

// A channel is one end of the messages between the primary and a worker.
type channel struct {
	loop      *uv.Loop
	stream    *uvio.Stream
	values    uv.Snapshot // for every event, so that none has those of a sender
	onControl func(control)
	onError   events.Emitter[error]

	topics map[string]*mailbox
	held   int // bytes that wait for a listener

	// What has been read. The frames between next and complete have a tick each.
	inbox          []byte
	next, complete int
	dispatchTick   func()
}

// channelDevice leaves the end of a channel to its reading side. Failing on a write would
// drop the last messages of a process that has gone.
type channelDevice struct {
	uvio.HandleDevice
	values uv.Snapshot
}

func (d channelDevice) Write(f *uvio.Feed, p []byte) (int, bool, error) {
	n, err := d.Handle.TryWrite(p)
	switch {
	case n == len(p), err != nil && !errors.Is(err, libuv.EAGAIN):
		return len(p), false, nil
	case n > 0:
		return n, false, nil
	}
	// One byte is enough to learn when there is room.
	_, err = d.Handle.Write([]byte{p[0]}, func(error) { d.values.Run(func() { f.Flushed(nil) }) })
	return 1, err == nil, nil
}

func (c *channel) open(l *uv.Loop, pipe *handles.Pipe, onControl func(control), onEnd func()) {
	c.loop, c.onControl, c.topics = l, onControl, map[string]*mailbox{}
	c.values, c.dispatchTick = l.Snapshot(), c.dispatch
	c.stream = uvio.New(l, channelDevice{uvio.HandleDevice{Handle: pipe}, c.values}, uvio.Options{Readable: true, Writable: true, Quiet: true})
	c.stream.OnDataBorrowed(c.receive)
	c.stream.OnClose(func(error) { c.nextTick(onEnd) }) // behind any frame that a panic has delayed
}

func (c *channel) nextTick(fn func()) { c.values.Run(func() { c.loop.NextTick(fn) }) }

var frames = sync.Pool{New: func() any { return new([]byte) }}

func send[T any](c *channel, op, topic string, message T) (ready bool, err error) {
	buffer := frames.Get().(*[]byte)
	defer frames.Put(buffer)
	frame, err := appendMessage(append(append((*buffer)[:0], 0, 0, 0, 0, byte(len(topic))), topic...), message)
	if err != nil {
		return false, uverr.Refuse(op, err)
	}
	*buffer = frame
	binary.LittleEndian.PutUint32(frame, uint32(len(frame)-headerSize-len(topic)))
	if ready, err = c.stream.Send(frame); err != nil {
		return false, uverr.Refuse(op, ErrDisconnected)
	}
	return ready, nil
}

// sendControl sends a control, which nobody needs once the channel has ended.
func (c *channel) sendControl(message control) { _, _ = send(c, "", "", message) }

// receive gives each frame a tick of its own, as Node does, so that a listener's panic
// costs no other.
func (c *channel) receive(p []byte) {
	if c.next > 0 {
		c.inbox, c.complete, c.next = c.inbox[:copy(c.inbox, c.inbox[c.next:])], c.complete-c.next, 0
	}
	c.inbox = append(c.inbox, p...)
	for len(c.inbox)-c.complete >= headerSize {
		_, size := measure(c.inbox[c.complete:])
		if size > longestFrame {
			c.stream.Close()
			c.loop.NextTick(func() { module.Fail(&c.onError, errBadFrame) }) // behind the good frames
			return
		}
		if missing := c.complete + int(size) - len(c.inbox); missing > 0 {
			c.inbox = slices.Grow(c.inbox, missing)
			return
		}
		c.complete += int(size)
		c.loop.NextTick(c.dispatchTick)
	}
}

// measure returns where a frame's topic ends, and its payload.
func measure(header []byte) (topicEnd, size int64) {
	topicEnd = headerSize + int64(header[4])
	return topicEnd, topicEnd + int64(binary.LittleEndian.Uint32(header))
}

func (c *channel) dispatch() {
	frame := c.inbox[c.next:]
	topicEnd, size := measure(frame)
	topic, payload := frame[headerSize:topicEnd], frame[topicEnd:size]
	c.next += int(size)
	if cap(c.inbox) > keptInbox && c.next == len(c.inbox) {
		c.inbox, c.next, c.complete = nil, 0, 0
	}
	if len(topic) > 0 {
		c.deliver(topic, payload)
		return
	}
	var message control
	if decode(payload, &message) != nil {
		module.Fail(&c.onError, errBadFrame)
		return
	}
	c.onControl(message)
}

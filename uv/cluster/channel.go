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
	headerSize = 5
	maxTopic   = math.MaxUint8
	maxFrame   = headerSize + maxTopic + maxPayload
)

// maxIdleInbox is the largest buffer that an idle channel keeps.
const maxIdleInbox = 256 << 10

var errBadFrame = errors.New("cluster: the other process has written something that is no message")

// A channel is one end of the messages between the primary and a worker.
type channel struct {
	loop      *uv.Loop
	stream    *uvio.Stream
	values    uv.Snapshot // the Local values of every event, which must not see a sender's
	onControl func(controlMessage)
	onError   events.Emitter[error]

	topics map[string]*mailbox
	held   int // bytes that wait for a listener

	// What has been read. The frames between next and complete have a tick each.
	inbox          []byte
	next, complete int
	dispatchTick   func()
}

// channelDevice is the device of a channel's stream. It ignores a failed write, and leaves it
// to the reading side to end the channel: failing would drop the last messages of a process
// that has gone.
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

func (c *channel) open(l *uv.Loop, pipe *handles.Pipe, onControl func(controlMessage), onEnd func()) {
	c.loop, c.onControl, c.topics = l, onControl, map[string]*mailbox{}
	c.values, c.dispatchTick = l.Snapshot(), c.dispatch
	c.stream = uvio.New(l, channelDevice{uvio.HandleDevice{Handle: pipe}, c.values}, uvio.Options{Readable: true, Writable: true, Quiet: true})
	c.stream.OnDataBorrowed(c.receive)
	c.stream.OnClose(func(error) { c.nextTick(onEnd) }) // behind any frame that a panic has delayed
}

func (c *channel) nextTick(fn func()) { c.values.Run(func() { c.loop.NextTick(fn) }) }

var framePool = sync.Pool{New: func() any { return new([]byte) }}

func send[T any](c *channel, op, topic string, message T) (ready bool, err error) {
	buffer := framePool.Get().(*[]byte)
	defer framePool.Put(buffer)
	frame, err := appendMessage(append(append((*buffer)[:0], 0, 0, 0, 0, byte(len(topic))), topic...), message)
	if err != nil {
		return false, uverr.Refuse(op, err)
	}
	*buffer = frame
	binary.LittleEndian.PutUint32(frame, uint32(len(frame)-headerSize-len(topic)))
	ready, err = c.stream.Send(frame)
	if err != nil {
		return false, uverr.Refuse(op, ErrDisconnected)
	}
	return ready, nil
}

// sendControl sends a control message. An error means that the channel has ended, and then
// nobody needs it.
func (c *channel) sendControl(message controlMessage) { _, _ = send(c, "", "", message) }

// receive splits what has been read into frames. Each gets a tick of its own, as in Node, so
// that a listener's panic loses no other.
func (c *channel) receive(p []byte) {
	if c.next > 0 {
		c.inbox, c.complete, c.next = c.inbox[:copy(c.inbox, c.inbox[c.next:])], c.complete-c.next, 0
	}
	c.inbox = append(c.inbox, p...)
	for len(c.inbox)-c.complete >= headerSize {
		_, size := parseHeader(c.inbox[c.complete:])
		if size > maxFrame {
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

// parseHeader returns where a frame's topic ends, and the frame's size.
func parseHeader(header []byte) (topicEnd, size int64) {
	topicEnd = headerSize + int64(header[4])
	return topicEnd, topicEnd + int64(binary.LittleEndian.Uint32(header))
}

func (c *channel) dispatch() {
	frame := c.inbox[c.next:]
	topicEnd, size := parseHeader(frame)
	topic, payload := frame[headerSize:topicEnd], frame[topicEnd:size]
	c.next += int(size)
	if cap(c.inbox) > maxIdleInbox && c.next == len(c.inbox) {
		c.inbox, c.next, c.complete = nil, 0, 0
	}
	if len(topic) > 0 {
		c.deliver(topic, payload)
		return
	}
	var message controlMessage
	if decode(payload, &message) != nil {
		module.Fail(&c.onError, errBadFrame)
		return
	}
	c.onControl(message)
}

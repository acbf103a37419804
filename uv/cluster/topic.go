package cluster

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv/events"
)

// MaxMessage is the most bytes that a message can have, once it is encoded. It also
// bounds those that wait for a listener.
const MaxMessage = 16 << 20

var (
	// ErrTooLarge refuses a message above [MaxMessage].
	ErrTooLarge = errors.New("the message is larger than cluster.MaxMessage")
	// ErrDisconnected says that the other process can no longer be reached.
	ErrDisconnected = errors.New("the worker is disconnected")

	errTopicName = errors.New("a topic's name must have from 1 to 255 bytes")
)

// A Peer is one end of the channel between two processes: a [*Worker] in the primary,
// and the [*Member] in a worker.
type Peer interface{ peer() *channel }

func (c *channel) peer() *channel { return c }

// channelOf gives a nil peer a zero channel, which every call refuses.
func channelOf(p Peer) *channel {
	if p == nil || p == (*Worker)(nil) || p == (*Member)(nil) {
		return new(channel)
	}
	return p.peer()
}

// OnDrain listens for the moment when a channel that [Topic.Send] called full has
// written everything.
func (c *channel) OnDrain(fn func()) (remove func()) { return c.stream.OnDrain(fn) }

// OnError listens for messages that had to be dropped: one that is not of its topic's
// type, or too many that nothing listens for. If nothing listens here, the error is
// uncaught.
func (c *channel) OnError(fn func(err error)) (remove func()) {
	return module.Listen(c.loop, "cluster.OnError", &c.onError, fn)
}

// A Topic names messages of type T, for both sides:
//
//	const served cluster.Topic[int] = "served"
//
// A string or a []byte travels as it is, which is the fastest way to send much. As in
// Node, any other type travels as JSON, by the rules of [encoding/json]. Messages arrive
// in the order in which they were sent.
type Topic[T any] string

func (t Topic[T]) check(op string) error {
	if t == "" || len(t) > longestTopic {
		return core.Refuse(op, errTopicName)
	}
	return nil
}

// Send sends a message to the other process. It never waits, and queues what cannot be
// written at once. ready is false while that is much: wait for the peer's OnDrain.
func (t Topic[T]) Send(to Peer, message T) (ready bool, err error) {
	const op = "cluster.Topic.Send"
	c := channelOf(to)
	if err := module.Check(c.loop, op); err != nil {
		return false, err
	}
	if err := t.check(op); err != nil {
		return false, err
	}
	return send(c, op, string(t), message)
}

// On listens for the other process's messages. Those that arrived while the topic had
// no listener are delivered first, from the next tick.
func (t Topic[T]) On(from Peer, fn func(message T)) (remove func()) {
	const op = "cluster.Topic.On"
	c := channelOf(from)
	module.Accept(c.loop, op, fn != nil)
	if err := t.check(op); err != nil {
		panic(err)
	}
	box := c.mailbox([]byte(t))
	for range box.held {
		c.loop.NextTick(func() { c.deliverHeld(box) })
	}
	return module.Listen(c.loop, op, &box.event, func(payload []byte) {
		var message T
		if err := decode(payload, &message); err != nil {
			module.Fail(&c.onError, fmt.Errorf("cluster: a message on topic %q: %w", string(t), err))
			return
		}
		fn(message)
	})
}

// A mailbox is one topic on one channel.
type mailbox struct {
	event events.Emitter[[]byte]
	held  [][]byte
}

// heldOverhead is what holding a message costs beyond its bytes.
const heldOverhead = 32

func (c *channel) mailbox(topic []byte) *mailbox {
	box := c.topics[string(topic)]
	if box == nil {
		box = new(mailbox)
		c.topics[string(topic)] = box
	}
	return box
}

func (c *channel) deliver(topic, payload []byte) {
	box := c.mailbox(topic)
	switch listened := box.event.Len() > 0; {
	case listened && len(box.held) == 0:
		box.event.Emit(payload)
	case !listened && c.held >= MaxMessage:
		module.Fail(&c.onError, fmt.Errorf("cluster: nothing listens on topic %q, and no more messages can be held", topic))
	default:
		box.held = append(box.held, slices.Clone(payload))
		if c.held += len(payload) + heldOverhead; listened {
			c.loop.NextTick(func() { c.deliverHeld(box) })
		}
	}
}

func (c *channel) deliverHeld(box *mailbox) {
	if len(box.held) == 0 || box.event.Len() == 0 {
		return
	}
	payload := box.held[0]
	box.held[0], box.held = nil, box.held[1:]
	c.held -= len(payload) + heldOverhead
	box.event.Emit(payload)
}

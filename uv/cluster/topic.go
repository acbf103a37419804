package cluster

import (
	"errors"
	"fmt"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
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
func (c *channel) OnDrain(fn func()) (remove func()) {
	module.Own(c.loop, "cluster.OnDrain")
	return c.stream.OnDrain(fn)
}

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
	if t == "" || len(t) > maxTopic {
		return uverr.Refuse(op, errTopicName)
	}
	return nil
}

// Send sends a message to the other process. It never waits, and queues what cannot be
// written at once. ready is false while that is much: wait for the peer's OnDrain.
func (t Topic[T]) Send(to Peer, message T) (ready bool, err error) {
	const op = "cluster.Topic.Send"
	c := channelOf(to)
	if err := c.loop.Check(op); err != nil {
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
	return c.subscribe(op, string(t), func(payload []byte) {
		var message T
		if err := decode(payload, &message); err != nil {
			module.Fail(&c.onError, fmt.Errorf("cluster: a message on topic %q: %w", string(t), err))
			return
		}
		fn(message)
	})
}

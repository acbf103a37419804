package cluster

import (
	"fmt"
	"slices"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv/events"
)

// A mailbox is one topic on one channel. It lasts only while it has listeners or
// messages, as a program may make up a topic for each request.
type mailbox struct {
	event events.Emitter[[]byte]
	held  [][]byte
}

// heldOverhead is what holding a message costs beyond its bytes.
const heldOverhead = 32

func (c *channel) mailbox(topic string) *mailbox {
	box := c.topics[topic]
	if box == nil {
		box = new(mailbox)
		c.topics[topic] = box
	}
	return box
}

func (c *channel) subscribe(op, topic string, fn func(payload []byte)) (remove func()) {
	box := c.mailbox(topic)
	for range box.held {
		c.nextTick(func() { c.deliverHeld(box) })
	}
	stop := module.Listen(c.loop, op, &box.event, fn)
	return func() {
		stop()
		if c.loop.IsCurrent() && c.topics[topic] == box && box.event.Len()+len(box.held) == 0 {
			delete(c.topics, topic)
		}
	}
}

func (c *channel) deliver(topic, payload []byte) {
	box := c.topics[string(topic)]
	listened := box != nil && box.event.Len() > 0
	switch {
	case listened && len(box.held) == 0:
		box.event.Emit(payload)
	case !listened && c.held >= MaxMessage:
		module.Fail(&c.onError, fmt.Errorf("cluster: nothing listens on topic %q, and no more messages can be held", topic))
	default:
		box := c.mailbox(string(topic))
		box.held = append(box.held, slices.Clone(payload))
		c.held += len(payload) + heldOverhead
		if listened {
			c.nextTick(func() { c.deliverHeld(box) })
		}
	}
}

func (c *channel) deliverHeld(box *mailbox) {
	if len(box.held) == 0 || box.event.Len() == 0 {
		return
	}
	payload := box.held[0]
	box.held[0], box.held = nil, box.held[1:]
	if len(box.held) == 0 {
		box.held = nil // or the array of a burst would stay
	}
	c.held -= len(payload) + heldOverhead
	box.event.Emit(payload)
}

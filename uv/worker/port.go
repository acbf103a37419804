package worker

import (
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
)

// A Port is parentPort: a worker's line to its parent, on which it gets messages of type
// In and sends those of type Out.
//
// It keeps the worker's loop alive while it has a message listener, and while a drain
// listener or a Flush waits for the parent to catch up.
type Port[In, Out any] struct {
	sender[Out]
	inbox                *mailbox[In]
	keepAlive            keepAlive
	closed, unreferenced bool
}

func newPort[In, Out any](l *uv.Loop, inbox *mailbox[In], outbox *mailbox[Out]) *Port[In, Out] {
	p := &Port[In, Out]{inbox: inbox}
	p.sender = newSender(l, outbox, p.updateKeepAlive)
	return p
}

// Send is [Worker.Send] to the parent.
func (p *Port[In, Out]) Send(message Out) (ready bool, err error) { return p.send(message) }

// OnMessage listens for the parent's messages, starting with those that are waiting.
func (p *Port[In, Out]) OnMessage(fn func(message In)) (remove func()) {
	return p.trackListener(p.inbox.listen(p.loop, fn))
}

// Close refuses further messages from the parent, so that the worker ends when it has
// nothing else to do. It still gets those that were sent, and can still send.
func (p *Port[In, Out]) Close() {
	if module.OwnUnlessStopped(p.loop, "worker.Close") {
		p.inbox.close()
		p.closed = true
		p.updateKeepAlive()
	}
}

// Ref makes a message listener keep the worker alive, as it does at first.
func (p *Port[In, Out]) Ref() { p.setRef("worker.Ref", true) }

// Unref lets the worker end while it listens for messages.
func (p *Port[In, Out]) Unref() { p.setRef("worker.Unref", false) }

func (p *Port[In, Out]) setRef(op string, referenced bool) {
	if module.OwnUnlessStopped(p.loop, op) {
		p.unreferenced = !referenced
		p.updateKeepAlive()
	}
}

func (p *Port[In, Out]) updateKeepAlive() {
	if p.loop.IsCurrent() {
		p.keepAlive.set(p.loop, p.isWaiting() || p.inbox.onMessage.Len() > 0 && !p.closed && !p.unreferenced)
	}
}

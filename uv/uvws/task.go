package uvws

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"

	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

var errHasListener = errors.New("a listener takes the connection's messages; call OffMessage first")

// Receive returns the next message, and suspends t until there is one. The peer is left
// waiting while no task receives. If ctx ends first, the error is its cause, no message is
// lost, and the connection stays open. Once the socket has ended, ctx no longer matters: so
// the request's context, which ends with it, does not cut off the last messages.
//
// After the last message, the error is [io.EOF] if there was a closing handshake, whose code
// [Conn.Status] has, and otherwise [Status.Err].
func (c *Conn) Receive(ctx context.Context, t *uv.Task) (Message, error) {
	const op = "uvws.Receive"
	if err := c.checkTask(ctx, t, op); err != nil {
		return Message{}, err
	}
	c.readers++
	defer c.readerLeft()
	for {
		if err := c.pauseIfSpent(t); err != nil {
			return Message{}, err
		}
		if c.sawEOF {
			ctx = context.Background()
		}
		switch {
		case ctx.Err() != nil:
			return Message{}, context.Cause(ctx)
		case c.onMessage.Len() > 0:
			return Message{}, uverr.Refuse(op, errHasListener)
		case len(c.held) > 0:
			return c.takeForTask(), nil
		case c.closeEmitted:
			return Message{}, cmp.Or(c.status().Err, io.EOF)
		}
		c.advanceIfWaitingForReaders()
		if err := c.awaitChange(ctx, t); err != nil && ctx.Err() == nil {
			return Message{}, err
		}
	}
}

func (c *Conn) pauseIfSpent(t *uv.Task) error {
	if c.budget.Spent() {
		c.lastCharge = 0
	}
	return c.budget.Pause(t)
}

func (c *Conn) takeForTask() Message {
	if len(c.held) > 1 {
		c.chargeBudget()
	} else {
		c.lastCharge = 0
	}
	return c.takeHeld()
}

func (c *Conn) readerLeft() {
	c.readers--
	c.advanceIfWaitingForReaders()
}

func (c *Conn) advanceIfWaitingForReaders() {
	if len(c.input) > 0 || c.inputEnded && !c.outputEnded {
		c.advanceSoon()
	}
}

// Messages is [Conn.Receive] for a range loop. That ends without an error after a closing
// handshake; any other error is its last step. A break leaves the connection open, with the
// messages that were not taken.
func (c *Conn) Messages(ctx context.Context, t *uv.Task) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		if err := c.checkTask(ctx, t, "uvws.Messages"); err != nil {
			yield(Message{}, err)
			return
		}
		c.readers++
		defer c.readerLeft()
		for {
			m, err := c.Receive(ctx, t)
			if err == io.EOF || !yield(m, err) || err != nil { //nolint:errorlint // a wrapped one is a failure
				return
			}
		}
	}
}

// AwaitDrain suspends t until [Conn.Send] would report that the connection is ready, and
// returns at once if it is. Its errors are those of Send, and ctx's cause.
func (c *Conn) AwaitDrain(ctx context.Context, t *uv.Task) error {
	if err := c.checkTask(ctx, t, "uvws.AwaitDrain"); err != nil {
		return err
	}
	for c.isOpen() && !c.isReady() {
		c.needsDrain = true
		if err := c.awaitChange(ctx, t); err != nil {
			return err
		}
	}
	return c.whyNotOpen()
}

// checkTask refuses misuse even where the call would not have had to wait.
func (c *Conn) checkTask(ctx context.Context, t *uv.Task, op string) error {
	switch err := c.loop.Check(op); {
	case err != nil:
		return err
	case ctx == nil:
		return uverr.Refuse(op, uverr.ErrNilContext)
	case t == nil || t != c.loop.CurrentTask():
		return uverr.Refuse(op, uv.ErrWrongTask)
	}
	return nil
}

func (c *Conn) awaitChange(ctx context.Context, t *uv.Task) error {
	more := c.extras()
	if more.change == nil {
		more.change, more.changeResolver = uv.WithResolvers[struct{}](c.loop)
	}
	_, err := more.change.AwaitContext(ctx, t)
	return err
}

func (c *Conn) wakeTasks() {
	if more := c.more; more != nil && more.change != nil {
		more.changeResolver.Resolve(struct{}{})
		more.change, more.changeResolver = nil, uv.Resolver[struct{}]{}
	}
}

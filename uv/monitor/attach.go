package monitor

import (
	"errors"
	"sync"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

// onLoop calls fn at once if the caller is on the loop, and otherwise posts it.
func onLoop(op string, l *uv.Loop, fn func()) error {
	err := l.Check(op)
	switch {
	case err == nil:
		fn()
	case !errors.Is(err, uv.ErrWrongGoroutine):
		return err
	case l.Post(fn) != nil:
		return uverr.Refuse(op, uv.ErrStopped)
	}
	return nil
}

// attach adds an attachment to the loop. There it then calls start, if any, which returns how
// to undo what it did. The attachment's End must be safe to repeat, and to call from any
// goroutine: detach calls it without waiting for the loop.
func attach(op string, l *uv.Loop, attachment probe.Attachment, start func() (undo func())) (detach func(), err error) {
	var undo func()
	err = onLoop(op, l, func() {
		if !probe.Of(l).Attach(attachment) {
			attachment.End()
		} else if start != nil {
			undo = start()
		}
	})
	if err != nil {
		return nil, err
	}
	return sync.OnceFunc(func() {
		attachment.End()
		// A loop that refuses the post is ending, which does the same.
		module.Anywhere(l, func() {
			probe.Of(l).Detach(attachment)
			if undo != nil {
				undo()
			}
		})
	}), nil
}

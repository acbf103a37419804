package adapter

import (
	"context"
	"errors"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/uv/looptest"
)

// LibuvRunner runs scenarios at libuv's level on the thin layer.
func LibuvRunner() looptest.LibuvRunner {
	return func(ctx context.Context, main func(looptest.LibuvLoop)) (err error) {
		loop, err := libuv.NewLoop()
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, free(loop)) }()
		// Unreferenced and silent until ctx ends, so the scenario cannot see it.
		interrupt, err := handles.NewAsync(loop, func() { _ = loop.Stop() })
		if err != nil {
			return err
		}
		if err := interrupt.Unref(); err != nil {
			return err
		}
		defer context.AfterFunc(ctx, func() { _ = interrupt.Send() })()
		main(thinLoop{loop})
		return nil
	}
}

func free(loop *libuv.Loop) error {
	err := loop.Walk(func(h libuv.Handle) { _ = h.Close(nil) }) // some are closing already
	for err == nil && loop.Alive() {
		_, err = loop.Run(libuv.RunDefault)
	}
	return errors.Join(err, loop.Close())
}

// thinLoop implements every optional interface of [looptest.LibuvLoop].
type thinLoop struct{ *libuv.Loop }

var modes = map[looptest.RunMode]libuv.RunMode{
	looptest.RunDefault: libuv.RunDefault,
	looptest.RunOnce:    libuv.RunOnce,
	looptest.RunNoWait:  libuv.RunNoWait,
}

func (l thinLoop) Run(mode looptest.RunMode) (bool, error) { return l.Loop.Run(modes[mode]) }
func (l thinLoop) NewTimer() (looptest.Timer, error)       { return handles.NewTimer(l.Loop) }
func (l thinLoop) NewIdle() (looptest.Watcher, error)      { return handles.NewIdle(l.Loop) }
func (l thinLoop) NewPrepare() (looptest.Watcher, error)   { return handles.NewPrepare(l.Loop) }
func (l thinLoop) NewCheck() (looptest.Watcher, error)     { return handles.NewCheck(l.Loop) }

func (l thinLoop) NewAsync(callback func()) (looptest.Async, error) {
	return handles.NewAsync(l.Loop, callback)
}

package main

import (
	"errors"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
)

// showPhases uses the thin layer, where each phase has callbacks of its own.
func showPhases() error {
	loop, err := libuv.NewLoop()
	if err != nil {
		return err
	}
	timer, errTimer := handles.NewTimer(loop)
	idle, errIdle := handles.NewIdle(loop)
	prepare, errPrepare := handles.NewPrepare(loop)
	check, errCheck := handles.NewCheck(loop)
	async, errAsync := handles.NewAsync(loop, func() { say("poll") })
	if err := errors.Join(errTimer, errIdle, errPrepare, errCheck, errAsync); err != nil {
		return err
	}

	// A write that goes out at once has its callback in the pending phase.
	pipe, err := openPipe(loop)
	if err != nil {
		return err
	}
	if _, err := pipe.Write(nil, func(error) { say("pending") }); err != nil {
		return err
	}

	var errClose error
	closeAll := func() {
		errClose = errors.Join(
			timer.Close(func() { say("close") }),
			idle.Close(nil), prepare.Close(nil), check.Close(nil), async.Close(nil), pipe.Close(nil))
	}
	// Started out of order: the order comes from the loop.
	err = errors.Join(
		check.Start(func() { say("check"); closeAll() }),
		async.Send(),
		prepare.Start(func() { say("prepare") }),
		idle.Start(func() { say("idle") }),
		timer.Start(0, 0, func() { say("timers") }))
	if err != nil {
		return err
	}
	_, err = loop.Run(libuv.RunDefault)
	return errors.Join(err, errClose, loop.Close())
}

// openPipe returns the writing end of a pipe.
func openPipe(loop *libuv.Loop) (*handles.Pipe, error) {
	read, write, err := handles.PipePair()
	if err != nil {
		return nil, err
	}
	defer read.Close()
	defer write.Close() // the handle has a descriptor of its own
	pipe, err := handles.NewPipe(loop, false)
	if err != nil {
		return nil, err
	}
	return pipe, pipe.Open(write)
}

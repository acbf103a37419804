package main

import (
	"errors"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
)

// showPhases uses the thin layer, where each phase has a handle of its own.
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

	var errClose error
	closeAll := func() {
		errClose = errors.Join(
			timer.Close(func() { say("close") }),
			idle.Close(nil), prepare.Close(nil), check.Close(nil), async.Close(nil))
	}
	// Started last to first: the order comes from the loop.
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

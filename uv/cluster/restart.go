package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"

	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvexec"
)

const restartOp = "cluster.Primary.Restart"

// Restart replaces the workers one at a time. It forks a successor with the same
// additions to its environment, and waits until that is online and listens wherever the
// old one does, or did when it ended. It then disconnects the old one, and waits for its
// exit, or kills it after [Config.Timeout].
//
// If a successor exits or runs out of time before it is ready, the promise is rejected
// and the remaining workers stay. A restart that is asked for during another follows it.
func (p *Primary) Restart() *uv.Promise[struct{}] { return p.RestartContext(context.Background()) }

// RestartContext is [Primary.Restart] that goes no further once ctx ends, and is rejected
// with an error that matches the cause. A successor that is not ready is killed, and an old
// worker that is leaving goes on doing so.
func (p *Primary) RestartContext(ctx context.Context) *uv.Promise[struct{}] {
	module.Own(p.loop, restartOp)
	if ctx == nil {
		return uv.Rejected[struct{}](p.loop, uverr.Refuse(restartOp, uverr.ErrNilContext))
	}
	return p.loop.Async(func(t *uv.Task) error {
		if err := p.restarts.LockContext(ctx, t); err != nil {
			return err
		}
		defer p.restarts.Unlock()
		for _, old := range p.Workers() {
			if old.leaving || old.disconnected {
				continue
			}
			if err := p.replace(ctx, t, old); err != nil {
				return fmt.Errorf("cluster: replacing worker %d: %w", old.id, err)
			}
		}
		return nil
	})
}

func (p *Primary) replace(ctx context.Context, t *uv.Task, old *Worker) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	successor, err := p.Fork(old.env...)
	if err != nil {
		return err
	}
	old.inRestart, successor.inRestart = true, true
	// If the old one dies meanwhile, the successor's exit counts as a death, so that the user
	// replaces one of the two.
	defer old.OnExit(func(uvexec.Exit) { successor.inRestart = successor.inRestart && old.leaving })()
	if _, err := successor.whenReadyToReplace(ctx, old).Await(t); err != nil {
		old.inRestart = false
		return err
	}
	_, err = old.retire().AwaitContext(ctx, t)
	return err
}

// whenReadyToReplace returns a promise that is fulfilled when w can take the place of old, or
// rejected at its exit.
func (w *Worker) whenReadyToReplace(ctx context.Context, old *Worker) *uv.Promise[struct{}] {
	promise, r := uv.WithResolvers[struct{}](w.loop)
	var stops []func()
	stopWaiting := func() {
		for _, stop := range stops {
			stop()
		}
		stops = nil
	}
	failure := errors.New("its successor ended before it was ready")
	giveUp := func(cause error) {
		stopWaiting()
		failure = cause
		_ = w.Kill(os.Kill) // or else it is dead already
	}
	check := func() {
		if w.online && w.listensOnAllPortsOf(old) && ctx.Err() == nil {
			stopWaiting()
			w.inRestart = false
			r.Resolve(struct{}{})
		}
	}
	limit := w.primary.config.Timeout
	w.timeout = look.After(w.loop, limit, func() { giveUp(fmt.Errorf("its successor was not ready within %v", limit)) })
	stops = []func(){
		w.timeout.Stop,
		w.loop.OnDone(ctx, giveUp),
		w.OnOnline(check),
		w.OnListening(func(net.Addr) { check() }),
		module.ListenFor(w.loop, restartOp, &old.onUnlisten, check),
	}
	w.OnExit(func(exit uvexec.Exit) {
		stopWaiting()
		if w.primary.shutDown {
			failure = ErrShutDown
		}
		r.Reject(fmt.Errorf("%w (%v)", failure, exit))
	})
	return promise
}

// listensOnAllPortsOf reports whether w listens on every port that other has, or had when it
// left or died.
func (w *Worker) listensOnAllPortsOf(other *Worker) bool {
	missing := slices.Clone(other.lastPorts)
	for _, theirs := range other.bindings {
		missing = append(missing, theirs.port.endpoint)
	}
	for _, own := range w.bindings {
		missing = slices.DeleteFunc(missing, func(at endpoint) bool { return own.listening && at == own.port.endpoint })
	}
	return len(missing) == 0
}

// retire disconnects the worker, kills it after the timeout, and returns a promise for its
// exit.
func (w *Worker) retire() *uv.Promise[struct{}] {
	if w.exited {
		return uv.Resolved(w.loop, struct{}{})
	}
	if w.retirement == nil {
		promise, r := uv.WithResolvers[struct{}](w.loop)
		w.Disconnect()
		timeout := look.After(w.loop, w.primary.config.Timeout, func() { _ = w.Kill(os.Kill) })
		w.retirement, w.timeout = promise, timeout
		w.OnExit(func(uvexec.Exit) {
			timeout.Stop()
			r.Resolve(struct{}{})
		})
	}
	return w.retirement
}

// Shutdown closes the ports and disconnects every worker, for good. The promise is
// fulfilled when all have exited. Those that are left after [Config.Timeout] are killed.
func (p *Primary) Shutdown() *uv.Promise[struct{}] { return p.ShutdownContext(context.Background()) }

// ShutdownContext is [Primary.Shutdown] that also kills the workers that are left when ctx
// ends. Once those have exited, the promise is rejected with the cause.
func (p *Primary) ShutdownContext(ctx context.Context) *uv.Promise[struct{}] {
	const op = "cluster.Primary.Shutdown"
	module.Own(p.loop, op)
	if ctx == nil {
		return uv.Rejected[struct{}](p.loop, uverr.Refuse(op, uverr.ErrNilContext))
	}
	p.shutDown = true
	var exits []*uv.Promise[struct{}]
	for _, w := range p.workers {
		exits = append(exits, w.retire())
	}
	for _, open := range p.ports {
		open.close()
	}
	var interrupted error
	unwatch := p.loop.OnDone(ctx, func(cause error) {
		for _, w := range p.workers {
			if w.Kill(os.Kill) == nil {
				interrupted = cause
			}
		}
	})

	return uv.Then(uv.All(p.loop, exits...), func([]struct{}) (struct{}, error) {
		unwatch()
		return struct{}{}, interrupted
	})
}

package cluster

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvexec"
)

// Restart replaces the workers one at a time. It forks a successor with the same
// additions to its environment, and waits until that is online and listens wherever the
// old one does. It then disconnects the old one, and waits for its exit, or kills it
// after [Config.Timeout].
//
// If a successor exits or runs out of time before it is ready, the promise is rejected
// and the remaining workers stay. A restart that is asked for during another follows it.
func (p *Primary) Restart() *uv.Promise[struct{}] {
	module.Own(p.loop, "cluster.Primary.Restart")
	return uv.Async(p.loop, func(t *uv.Task) (none struct{}, err error) {
		if err := p.restarts.Lock(t); err != nil {
			return none, err
		}
		defer p.restarts.Unlock()
		for _, old := range p.Workers() {
			if old.leaving || old.disconnected {
				continue
			}
			if err := p.replace(t, old); err != nil {
				return none, fmt.Errorf("cluster: replacing worker %d: %w", old.id, err)
			}
		}
		return none, nil
	})
}

func (p *Primary) replace(t *uv.Task, old *Worker) error {
	successor, err := p.Fork(old.env...)
	if err != nil {
		return err
	}
	old.superseded, successor.superseded = true, true
	// Once the old one has died, the successor is all that holds its place.
	defer old.OnExit(func(uvexec.Exit) { successor.superseded = successor.superseded && old.leaving })()
	if _, err := successor.readyToSucceed(old).Await(t); err != nil {
		old.superseded = false
		return err
	}
	_, err = old.dismiss().Await(t)
	return err
}

func (w *Worker) readyToSucceed(old *Worker) *uv.Promise[struct{}] {
	promise, r := uv.WithResolvers[struct{}](w.loop)
	failure := errors.New("its successor ended before it was ready")
	timer := w.loop.SetTimeout(w.primary.config.Timeout, func() {
		failure = fmt.Errorf("its successor was not ready within %v", w.primary.config.Timeout)
		_ = w.Kill(os.Kill) // or else it is dead already
	})
	check := func() {
		if w.covers(old) && timer.Stop() {
			w.superseded = false
			r.Resolve(struct{}{})
		}
	}
	w.OnOnline(check)
	w.OnListening(func(net.Addr) { check() })
	w.OnExit(func(exit uvexec.Exit) {
		if timer.Stop(); w.primary.shutDown {
			failure = ErrShutDown
		}
		r.Reject(fmt.Errorf("%w (%v)", failure, exit))
	})
	return promise
}

// covers reports whether w listens on every port of other.
func (w *Worker) covers(other *Worker) bool {
	own := slices.Collect(maps.Values(w.seats))
	for _, theirs := range other.seats {
		if !slices.ContainsFunc(own, func(s *seat) bool { return s.listening && s.port == theirs.port }) {
			return false
		}
	}
	return true
}

// dismiss returns a promise for the worker's exit, which it brings about.
func (w *Worker) dismiss() *uv.Promise[struct{}] {
	if w.exited {
		return uv.Resolved(w.loop, struct{}{})
	}
	promise, r := uv.WithResolvers[struct{}](w.loop)
	w.Disconnect()
	timer := w.loop.SetTimeout(w.primary.config.Timeout, func() { _ = w.Kill(os.Kill) })
	w.OnExit(func(uvexec.Exit) {
		timer.Stop()
		r.Resolve(struct{}{})
	})
	return promise
}

// Shutdown closes the ports and disconnects every worker, for good. The promise is
// fulfilled when all have exited. Those that are left after [Config.Timeout] are killed.
func (p *Primary) Shutdown() *uv.Promise[struct{}] {
	module.Own(p.loop, "cluster.Primary.Shutdown")
	p.shutDown = true
	var exits []*uv.Promise[struct{}]
	for _, w := range p.workers {
		exits = append(exits, w.dismiss())
	}
	for _, open := range p.ports {
		open.close()
	}
	return uv.Convert(uv.All(p.loop, exits...), func([]struct{}) struct{} { return struct{}{} })
}

package monitor

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"sync"

	"github.com/petermattis/goid"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/stacks"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

// A Place is a line of source code, with the fields Function, File and Line. The
// zero Place is unknown.
type Place = probe.Place

// A Resource is something that is open or pending on a loop.
type Resource struct {
	// Kind is "timeout", "interval", "immediate", "task", "channel" for a
	// [uv.Recv] or [uv.Send] that waits, "goroutine" for a
	// function given to [uv.Go], "hold", "post" for those that the loop made
	// itself, or "uv.Start" for what keeps such a loop going. Otherwise it is
	// libuv's name for a type of handle or request, such as "tcp", "fs" or "work".
	Kind string
	// KeepsAlive says that the loop will not exit while the resource is as it is.
	KeepsAlive bool
	// Detail is for people: a timer's delay, a socket's address, a child's id.
	Detail string
	// Function is what a timer, an immediate, a task or a goroutine runs.
	Function Place
	// Origin is the line of your code that created the resource, if the loop has
	// [TrackOrigins]. What this library creates by itself, such as an accepted
	// socket, has the origin of its cause.
	Origin Place
	// Awaiting is the line of your code where a task is suspended, if the loop has
	// [TrackOrigins].
	Awaiting Place
}

// TrackOrigins has a loop record where each resource is created, at the price of
// a stack walk for each. [Active], [Watch] and [Trace] then show those places.
func TrackOrigins() uv.Option {
	return module.Option(func(l *uv.Loop) error {
		probe.Of(l).TrackOrigins()
		return nil
	})
}

// Active returns the loop's handles, requests, timers, immediates, holds,
// goroutines and suspended tasks. From another goroutine it waits for the loop to
// answer, or for ctx to end.
func Active(ctx context.Context, l *uv.Loop) (Resources, error) {
	const op = "monitor.Active"
	if ctx == nil {
		return nil, uverr.Refuse(op, uverr.ErrNilContext)
	}
	answer := make(chan Resources, 1)
	if err := onLoop(op, l, func() { answer <- list(probe.Of(l)) }); err != nil {
		return nil, err
	}
	if len(answer) > 0 { // on the loop, even ctx's end does not lose it
		return <-answer, nil
	}
	select {
	case resources := <-answer:
		return resources, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func list(inside probe.Loop) (resources Resources) {
	dump := sync.OnceValue(func() map[int64]stacks.Stack {
		dump, _ := stacks.All()
		return dump
	})
	for r := range inside.Resources() {
		if r.Goroutine == goid.Get() {
			continue // the caller
		}
		resource := Resource{Kind: r.Kind, KeepsAlive: r.KeepsAlive, Detail: detailOf(r), Function: r.Code.Place()}
		if r.Origin != nil {
			resource.Origin = *r.Origin
		}
		if r.Kind == probe.Task && inside.TracksOrigins() {
			resource.Awaiting, _ = dump()[r.Goroutine].UsersFrame()
		}
		resources = append(resources, resource)
	}
	return resources
}

func detailOf(r probe.Resource) string {
	switch {
	case r.Delay != 0:
		return fmt.Sprintf("of %v, due in %v", r.Delay, r.Due)
	case r.Handle == nil:
		return ""
	case r.Handle.IsClosing():
		return "closing"
	}
	return describe(r.Handle)
}

// describe leaves out whatever a handle cannot tell, such as a listener's peer.
func describe(handle libuv.Handle) string {
	switch h := handle.(type) {
	case socket:
		return joinEnds(textOf(h.LocalAddr()), textOf(h.RemoteAddr()))
	case *handles.Pipe:
		return joinEnds(textOf(h.LocalName()), textOf(h.RemoteName()))
	case interface{ Path() (string, error) }:
		return textOf(h.Path())
	case *handles.Process:
		return fmt.Sprint("pid ", h.Pid())
	case *handles.Timer:
		if h.IsActive() {
			return fmt.Sprint("due in ", h.DueIn())
		}
	}
	return ""
}

type socket interface {
	LocalAddr() (netip.AddrPort, error)
	RemoteAddr() (netip.AddrPort, error)
}

func textOf[T string | netip.AddrPort](value T, err error) string {
	if err != nil {
		return ""
	}
	return fmt.Sprint(value)
}

func joinEnds(local, remote string) string {
	if remote == "" {
		return local
	}
	return strings.TrimSpace(local + " to " + remote)
}

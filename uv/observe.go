package uv

import (
	"slices"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/origins"
	"github.com/go-libuv/libuv/internal/probe"
)

// observation is where the loop is, and who wants to know.
type observation struct {
	// What the loop's own handles and invocations are doing.
	iteration uint64
	phase     probe.Phase
	queue     probe.Queue
	draining  probe.Queue // a queue of the checkpoint under way, or zero

	observed    bool
	endOnGoexit bool
	attachments []probe.Attachment
	observers   []probe.Observer // among those
	origins     *origins.Tracker // nil unless they are tracked
}

// inside is the Loop as a [probe.Loop] and a [core.Tap].
type inside Loop

// Inside makes the host a [probe.Host].
func (h *host) Inside() probe.Loop { return (*inside)(h) }

func (in *inside) EndOnGoexit() { in.endOnGoexit = true }

func (in *inside) Goroutines() (runner, task int64) { return in.core.Goroutines() }

func (in *inside) Attach(attachment probe.Attachment) bool {
	if in.life.stage == closing {
		return false
	}
	in.setAttachments(append(in.attachments, attachment))
	if observer, ok := attachment.(probe.Observer); ok {
		observer.Begin(probe.Callback{Position: in.Where()})
	}
	return true
}

func (in *inside) Detach(attachment probe.Attachment) {
	in.setAttachments(slices.DeleteFunc(in.attachments, func(a probe.Attachment) bool { return a == attachment }))
}

func (in *inside) setAttachments(attachments []probe.Attachment) {
	in.attachments, in.observers = attachments, nil
	for _, attachment := range attachments {
		if observer, ok := attachment.(probe.Observer); ok {
			in.observers = append(in.observers, observer)
		}
	}
	in.observed = len(in.observers) > 0
	in.core.SetTap(nil)
	if in.observed {
		in.core.SetTap(in)
	}
	in.careful.Store(in.observed)
	if in.stopped.Load() { // perhaps just now, by another goroutine
		in.careful.Store(true)
	}
}

func (in *inside) TrackOrigins() {
	if in.origins == nil {
		in.origins = origins.New(in.Resources())
		in.Attach(in.origins)
	}
}

func (in *inside) TracksOrigins() bool { return in.origins != nil }

func (in *inside) Opened(object *core.Object) { (*Loop)(in).created(probe.Key(object)) }

func (in *inside) Firing(object *core.Object) {
	if !object.Internal {
		(*Loop)(in).announce(probe.Callback{Kind: object.Kind(), Key: probe.Key(object)})
	}
}

func (in *inside) Returning() {
	for _, observer := range in.observers {
		observer.Pause()
	}
}

// begin tells the observers, if any, that fn is about to run. key is its
// resource's, or nil.
func (l *Loop) begin(fn func(), key probe.Key) {
	if l.observed {
		l.announceFunc(fn, key)
	}
}

func (l *Loop) announceFunc(fn func(), key probe.Key) {
	l.announce(probe.Callback{Code: probe.CodeOf(fn), Key: key})
}

func (l *Loop) announce(callback probe.Callback) {
	callback.Position, callback.Origin = (*inside)(l).Where(), l.origins.Of(callback.Key)
	for _, observer := range l.observers {
		observer.Begin(callback)
	}
}

// created records the origin of a resource, if that was asked for.
func (l *Loop) created(key probe.Key) {
	if l.origins != nil {
		l.origins.Record(key, probe.Key(l.tasks.running))
	}
}

func (l *Loop) endObservation() {
	in, attachments := (*inside)(l), l.attachments
	in.Returning()
	in.setAttachments(nil)
	l.origins = nil
	for _, attachment := range attachments {
		attachment.End()
	}
}

// goexited is told of a task or a job that has called Goexit.
func (l *Loop) goexited() {
	if l.endOnGoexit {
		l.Fail(ErrGoexit)
	}
}

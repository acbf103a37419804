package uvhttp

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// DefaultHeartbeat is how long an [EventStream] may be silent, which is less than proxies
// usually allow.
const DefaultHeartbeat = 15 * time.Second

const eventStreamType = "text/event-stream"

// An Event is one server-sent event.
type Event struct {
	// Data is any text. The client gets each of its line breaks as "\n".
	Data string
	// Name is the event's type, or empty for "message".
	Name string
	// ID, unless it is empty, comes back in the Last-Event-ID header when the client reconnects.
	ID string
	// Retry, if it is above zero, is how long the client waits before it reconnects.
	Retry time.Duration
}

// ErrEventField refuses an [Event] that the format cannot carry.
var ErrEventField = errors.New("an event's name and id cannot have a line break or a NUL")

var lineBreaks = strings.NewReplacer("\r\n", "\ndata: ", "\r", "\ndata: ", "\n", "\ndata: ")

func (e Event) encode() []byte {
	out := make(buffer, 0, len(e.Data)+len(e.Name)+len(e.ID)+32)
	line := func(field, value string) {
		out = append(append(append(out, field...), value...), '\n')
	}
	if e.Name != "" {
		line("event: ", e.Name)
	}
	if e.ID != "" {
		line("id: ", e.ID)
	}
	if e.Retry > 0 {
		line("retry: ", strconv.FormatInt(e.Retry.Milliseconds(), 10))
	}
	line("data: ", lineBreaks.Replace(e.Data))
	return append(out, '\n')
}

// An EventStream is a reply of server-sent events, for a browser's EventSource. Its methods
// belong to the loop. It closes when the request's context ends: so when the client leaves,
// and when the server shuts down.
type EventStream struct {
	loop      *uv.Loop
	writer    http.ResponseWriter
	ctx       context.Context
	cancel    context.CancelFunc
	heartbeat *uv.Timer
	flushDue  bool
	err       error // of the write that failed
}

// NewEventStream sends the head of the reply. The handler, whose task is t, then hands the
// stream to whoever has events, and calls [EventStream.Wait].
func NewEventStream(t *uv.Task, w http.ResponseWriter, r *http.Request) *EventStream {
	l := t.Loop()
	module.Own(l, "uvhttp.NewEventStream")
	s := &EventStream{loop: l, writer: w}
	s.ctx, s.cancel = l.WithCancel(r.Context())
	l.OnDone(s.ctx, func(error) { s.heartbeat.Stop() })
	header := w.Header()
	header.Set(contentType, eventStreamType)
	header.Set("X-Accel-Buffering", "no") // or nginx would hold the events back
	if header["Cache-Control"] == nil {
		header.Set("Cache-Control", "no-cache")
	}
	w.WriteHeader(http.StatusOK)
	s.SetHeartbeat(DefaultHeartbeat)
	s.flushSoon()
	if r.Method == http.MethodHead {
		s.Close()
	}
	return s
}

// Send sends an event. It never waits, even in the handler's task, and a turn's events leave
// in one write. A client that falls [uvio.MaxQueued] behind loses its connection.
//
// The error is [ErrEventField], or else says why the stream is closed.
func (s *EventStream) Send(e Event) error {
	const op = "uvhttp.EventStream.Send"
	if err := s.loop.Check(op); err != nil {
		return err
	}
	if strings.ContainsAny(e.Name, "\r\n\x00") || strings.ContainsAny(e.ID, "\r\n\x00") {
		return uverr.Refuse(op, ErrEventField)
	}
	if s.ctx.Err() == nil {
		s.write(e.encode())
	}
	if s.err == nil && s.ctx.Err() != nil {
		return uvio.ErrClosed
	}
	return s.err
}

func (s *EventStream) write(p []byte) {
	if s.loop.CurrentTask() == nil {
		s.queue(p)
		return
	}
	// A task that is not the handler's never waits in a write, whatever wraps the writer.
	s.loop.Async(func(t *uv.Task) error {
		t.BeginLineage()
		s.queue(p)
		return nil
	})
}

func (s *EventStream) queue(p []byte) {
	_, err := s.writer.Write(p)
	s.failOn(err)
	s.flushSoon()
}

func (s *EventStream) flushSoon() {
	if !s.flushDue {
		s.flushDue = true
		s.loop.NextTick(s.flush)
	}
}

func (s *EventStream) flush() {
	s.flushDue = false
	if s.ctx.Err() != nil { // the handler returns, which flushes
		return
	}
	if s.heartbeat != nil {
		s.heartbeat.Refresh()
	}
	s.failOn(http.NewResponseController(s.writer).Flush())
}

func (s *EventStream) failOn(err error) {
	if err != nil {
		s.err = err
		s.Close()
	}
}

// SetHeartbeat has a comment sent whenever the stream has been silent for d, or never if d is
// zero. That keeps proxies from closing it, and finds a client that has vanished.
func (s *EventStream) SetHeartbeat(d time.Duration) {
	module.Own(s.loop, "uvhttp.EventStream.SetHeartbeat")
	s.heartbeat.Stop()
	s.heartbeat = nil
	if d > 0 && s.ctx.Err() == nil {
		s.heartbeat = s.loop.SetTimeout(d, func() { s.queue([]byte(":\n\n")) })
		s.heartbeat.Unref()
	}
}

// Wait suspends t until the stream is closed. It returns the error of a write that failed, or
// nil. Behind middleware that cannot flush, that is [http.ErrNotSupported].
func (s *EventStream) Wait(t *uv.Task) error {
	if err := t.Wait(s.ctx); s.ctx.Err() == nil {
		return err
	}
	return s.err
}

// Close refuses further events, and ends [EventStream.Wait]. The reply ends, after the events
// that were sent, when the handler returns.
func (s *EventStream) Close() {
	if module.OwnUnlessStopped(s.loop, "uvhttp.EventStream.Close") {
		s.cancel()
	}
}

package monitor

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

var errNilWriter = errors.New("nil writer")

// Trace writes the loop's callbacks to w, inside their phases, in the JSON Trace
// Event format that Perfetto (ui.perfetto.dev) and Chrome open. Phases without a
// callback are left out.
//
// The trace is complete once stop returns or the loop has ended. stop returns the
// first error from w, after which nothing more was written; it does not close w.
//
// The loop itself writes, 64 KiB at a time, so that no event is lost and none pile
// up. Give it a file or a buffer: a slow w slows the loop.
func Trace(l *uv.Loop, w io.Writer) (stop func() error, err error) {
	const op = "monitor.Trace"
	if w == nil {
		return nil, uverr.Refuse(op, errNilWriter)
	}
	t := &tracer{
		out: bufio.NewWriterSize(guardedWriter{w}, 64<<10), epoch: time.Now(),
		thread: fmt.Sprintf(`"pid":%d,"tid":1`, os.Getpid()), described: map[probe.Callback][]byte{},
	}
	detach, err := attach(op, l, t, nil)
	if err != nil {
		return nil, err
	}
	return func() error {
		detach()
		t.mu.Lock()
		defer t.mu.Unlock()
		return t.out.Flush() // has kept the error
	}, nil
}

// guardedWriter turns a panic into an error, as it is called between callbacks,
// where nothing else would catch one.
type guardedWriter struct{ w io.Writer }

func (g guardedWriter) Write(p []byte) (n int, err error) {
	if failure := core.Try(func() { n, err = g.w.Write(p) }); failure != nil {
		return 0, failure
	}
	return n, err
}

// margin is kept between any two times in a trace. At one time Perfetto would take
// a callback for the parent of its phase, and Chrome, which adds floats, drops a
// callback that seems to outlast it.
const margin = 2 * time.Nanosecond

// A tracer writes the format's array form, which Perfetto opens even if it is cut short.
type tracer struct {
	epoch  time.Time
	thread string // the fields that every event has

	mu           sync.Mutex
	out          *bufio.Writer
	described    map[probe.Callback][]byte
	callback     probe.Callback // the latest
	began, until time.Duration  // of that callback, or until of its phase

	started, running, ended bool
}

func (t *tracer) Begin(callback probe.Callback) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return
	}
	t.finishCallback()
	newPhase := !t.started || callback.Iteration != t.callback.Iteration || callback.Phase != t.callback.Phase
	if newPhase {
		t.finishPhase()
	}
	t.callback, t.running, t.began = callback, true, t.nowAfter(t.until)
	if newPhase {
		event := append(t.phaseEvent("B", t.began), `,"args":{"iteration":`...)
		t.write(append(strconv.AppendUint(event, callback.Iteration, 10), "}}"...))
		t.began += margin
	}
}

// nowAfter reads the clock, which may be too coarse to have moved.
func (t *tracer) nowAfter(earlier time.Duration) time.Duration {
	return max(time.Since(t.epoch), earlier+margin)
}

func (t *tracer) Pause() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.finishCallback()
}

func (t *tracer) End() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return
	}
	t.ended = true
	t.finishCallback()
	t.finishPhase()
	t.write([]byte("\n]\n"))
	_ = t.out.Flush() // stop returns it
}

func (t *tracer) finishCallback() {
	if !t.running {
		return
	}
	t.running, t.until = false, t.nowAfter(t.began)
	event := appendMicroseconds(append(t.event("X", t.began), `,"dur":`...), t.until-t.began)
	t.write(append(event, t.describe(t.callback)...))
}

// finishPhase ends the phase, or before the first one begins the trace.
func (t *tracer) finishPhase() {
	if t.started {
		t.until += margin
		t.write(append(t.phaseEvent("E", t.until), '}'))
		return
	}
	t.started = true
	t.write([]byte(`[{"ph":"M",` + t.thread + `,"ts":0,"cat":"__metadata","name":"thread_name","args":{"name":"uv loop"}}`))
}

// phaseEvent begins an event of the latest callback's phase. Chrome needs the name
// at the end of a slice too.
func (t *tracer) phaseEvent(kind string, at time.Duration) []byte {
	event := append(t.event(kind, at), `,"cat":"phase","name":"`...)
	return append(append(event, t.callback.Phase.String()...), '"')
}

// event begins an event in the writer's own buffer.
func (t *tracer) event(kind string, at time.Duration) []byte {
	event := append(append(t.out.AvailableBuffer(), ",\n{\"ph\":\""...), kind...)
	event = append(append(event, `",`...), t.thread...)
	return appendMicroseconds(append(event, `,"ts":`...), at)
}

func (t *tracer) write(text []byte) { _, _ = t.out.Write(text) } // Flush returns the error

func appendMicroseconds(text []byte, d time.Duration) []byte {
	text = strconv.AppendInt(text, d.Microseconds(), 10)
	return append(text, '.', byte('0'+d/100%10), byte('0'+d/10%10), byte('0'+d%10))
}

// describe returns the end of a callback's event: the fields that name it.
func (t *tracer) describe(callback probe.Callback) []byte {
	callback.Iteration, callback.Key = 0, nil
	if fields, ok := t.described[callback]; ok {
		return fields
	}
	source, args := callback.Source(), map[string]string{}
	if source.File != "" {
		args["source"] = fileAndLine(source)
	}
	if callback.Origin != nil {
		args["origin"] = fileAndLine(*callback.Origin)
	}
	fields, _ := json.Marshal(struct { // strings cannot fail
		Category Queue             `json:"cat"`
		Name     string            `json:"name"`
		Args     map[string]string `json:"args,omitempty"`
	}{callback.Queue, source.Function, args})
	fields[0] = ','
	t.described[callback] = fields
	return fields
}

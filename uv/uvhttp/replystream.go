package uvhttp

import (
	"errors"
	"net/http"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// ReplyStream returns the body of a reply as a stream, for [uvio.Pipe]. t is the handler's
// task, which must await the pipe before it returns. Data is flushed as it comes, through
// whatever wraps w.
//
// The stream closes when the request's context ends. If it closes without [uvio.Stream.End]
// after some of the body was written, the client loses its connection, so that it cannot
// take a part for the whole. Before that, the handler can still answer with an error.
func ReplyStream(t *uv.Task, w http.ResponseWriter, r *http.Request) uvio.Writable {
	l := t.Loop()
	module.Own(l, "uvhttp.ReplyStream")
	d := &replyDevice{loop: l, writer: w, request: servedOf(r)}
	stream := uvio.New(l, d, uvio.Options{Writable: true})
	stream.OnError(func(error) {}) // a client must not be able to stop the server
	d.stopWatching = l.OnDone(r.Context(), stream.CloseWithError)
	l.Async(func(t *uv.Task) error { return d.pump(t, (*uvio.Feed)(stream)) })
	return stream
}

// A replyDevice is an [http.ResponseWriter] as a [uvio.Device]. It writes in a task that the
// handler has started, since only such a one waits for the client.
type replyDevice struct {
	loop         *uv.Loop
	writer       http.ResponseWriter
	request      served // may be nil
	stopWatching func()

	chunk                 []byte // that the task has yet to write
	wake                  uv.Resolver[struct{}]
	begun, ended, closing bool
}

func (d *replyDevice) pump(t *uv.Task, f *uvio.Feed) error {
	defer d.loop.NextTick(func() { f.Closed(nil) })
	for !d.closing {
		if len(d.chunk) == 0 {
			var woken *uv.Promise[struct{}]
			woken, d.wake = uv.WithResolvers[struct{}](d.loop)
			if _, err := woken.Await(t); err != nil {
				return err
			}
			continue
		}
		var err error
		if failure := core.Try(func() { err = d.writeChunk() }); failure != nil { // in middleware
			err = failure
		}
		d.chunk = d.chunk[:0]
		d.loop.NextTick(func() { f.Flushed(err) }) // so that no listener runs in this task
	}
	return nil
}

func (d *replyDevice) writeChunk() error {
	d.begun = true
	if _, err := d.writer.Write(d.chunk); err != nil {
		return err
	}
	if err := http.NewResponseController(d.writer).Flush(); !errors.Is(err, http.ErrNotSupported) {
		return err
	}
	return nil
}

func (d *replyDevice) Write(_ *uvio.Feed, p []byte) (n int, busy bool, err error) {
	const largestChunk = 512 << 10
	d.chunk = append(d.chunk, p[:min(len(p), largestChunk)]...)
	d.wake.Resolve(struct{}{})
	return len(d.chunk), true, nil
}

func (d *replyDevice) Shutdown(f *uvio.Feed) {
	d.ended = true
	d.loop.NextTick(func() { f.Finished(nil) })
}

func (d *replyDevice) Close(*uvio.Feed) {
	d.closing = true
	d.stopWatching()
	if d.begun && !d.ended && d.request != nil {
		d.request.abort()
	}
	d.wake.Resolve(struct{}{})
}

func (*replyDevice) StartReading(*uvio.Feed) error { return errors.ErrUnsupported }
func (*replyDevice) StopReading()                  {}
func (*replyDevice) SetRef(bool)                   {}

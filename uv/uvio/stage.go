package uvio

import (
	"cmp"
	"io"
	"slices"

	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/uv"
)

// A Stage is one step of a [Pipeline]: it reads r, and writes what it makes of that to w.
//
// It runs on a goroutine of its own, as the function of [uv.Go] does. So it may block and
// compute, and must leave the loop's state alone.
type Stage func(w io.Writer, r io.Reader) error

// WrapWriter returns the stage of a wrapper such as gzip.NewWriter. If that gives an
// [io.Closer], the stage closes it, even after an error.
func WrapWriter[W io.Writer](wrap func(io.Writer) W) Stage {
	if wrap == nil {
		return nil
	}
	return func(w io.Writer, r io.Reader) error {
		wrapper := wrap(w)
		return copyAndClose(wrapper, r, wrapper)
	}
}

// WrapReader is [WrapWriter] for a wrapper such as gzip.NewReader.
func WrapReader[R io.Reader](wrap func(io.Reader) (R, error)) Stage {
	if wrap == nil {
		return nil
	}
	return func(w io.Writer, r io.Reader) error {
		wrapper, err := wrap(r)
		if err != nil {
			return err
		}
		return copyAndClose(w, wrapper, wrapper)
	}
}

func copyAndClose[T any](w io.Writer, r io.Reader, wrapper T) (err error) {
	if closer, ok := any(wrapper).(io.Closer); ok {
		defer func() { err = cmp.Or(err, closer.Close()) }()
	}
	_, err = io.Copy(w, r)
	return err
}

// run is the goroutine of a stage.
func (d *transformer) run(stage Stage) {
	err := uv.ErrGoexit
	defer func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.returned, d.result = true, err
		d.input.clear()
		d.changed.Broadcast()
		d.post()
	}()
	if failure := core.Try(func() { err = stage(stageOutput{d}, stageInput{d}) }); failure != nil {
		err = failure
	}
}

// post has the loop catch up. The caller holds the lock.
func (d *transformer) post() {
	if !d.posted {
		d.posted = true
		_ = d.loop.Post(d.onPost)
	}
}

// waitWhile counts the caller, which holds the lock, among those who wait.
func (d *transformer) waitWhile(waiters *int, blocked func() bool) error {
	for !d.interrupted && !d.returned {
		if !blocked() {
			return nil
		}
		*waiters++
		d.post()
		d.changed.Wait()
		*waiters--
	}
	return ErrClosed
}

func (d *transformer) lacksInput() bool { return d.input.bytes == 0 && !d.inputEnded }
func (d *transformer) lacksRoom() bool  { return d.output.bytes >= HighWaterMark }

type (
	stageInput  struct{ d *transformer }
	stageOutput struct{ d *transformer }
)

func (in stageInput) Read(p []byte) (int, error) {
	d := in.d
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.waitWhile(&d.readers, d.lacksInput); err != nil {
		return 0, err
	}
	before := d.input.bytes
	if before == 0 {
		return 0, io.EOF
	}
	n := d.input.read(p)
	if before >= HighWaterMark && d.input.bytes < HighWaterMark {
		d.post()
	}
	return n, nil
}

func (out stageOutput) Write(p []byte) (total int, err error) {
	d := out.d
	d.mu.Lock()
	defer d.mu.Unlock()
	for piece := range slices.Chunk(p, HighWaterMark) {
		if err := d.waitWhile(&d.writers, d.lacksRoom); err != nil {
			return total, err
		}
		d.output.push(piece, true)
		total += len(piece)
		d.post()
	}
	return total, nil
}

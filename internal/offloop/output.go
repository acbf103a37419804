package offloop

import (
	"context"
	"sync"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// output does what the system's buffer does for a socket: it takes a small write at once,
// and still sends it after a close.
type output struct {
	writing sync.Mutex // held by the goroutine that writes
	mu      sync.Mutex
	unsent  []byte

	// Only the loop uses these.
	draining bool // a goroutine is writing
	busy     bool // Write told the stream to wait for Flushed
	ending   bool // Shutdown was called
}

func (d *device) Write(f *uvio.Feed, p []byte) (n int, busy bool, err error) {
	n = min(len(p), uvio.HighWaterMark)
	d.mu.Lock()
	d.unsent = append(d.unsent, p[:n]...)
	d.busy = len(d.unsent) >= uvio.HighWaterMark
	d.mu.Unlock()
	d.startDraining(f)
	return n, d.busy, nil
}

func (d *device) startDraining(f *uvio.Feed) {
	if d.draining {
		return
	}
	d.draining = true
	d.run(d.drain, func(err error) {
		d.draining = false
		d.mu.Lock()
		more := len(d.unsent) > 0
		d.mu.Unlock()
		switch {
		case err != nil:
			f.Flushed(err)
		case more:
			d.startDraining(f)
		case d.busy:
			d.busy = false
			f.Flushed(nil)
		case d.ending:
			d.Shutdown(f)
		}
	})
}

// drain writes what is unsent. It runs on a goroutine.
func (d *device) drain() error {
	d.writing.Lock()
	defer d.writing.Unlock()
	d.mu.Lock()
	p := d.unsent
	d.unsent = nil
	d.mu.Unlock()
	if len(p) == 0 {
		return nil
	}
	_, err := d.ends.Writer.Write(p)
	return err
}

func (d *device) Shutdown(f *uvio.Feed) {
	d.ending = true
	switch {
	case d.draining: // Shutdown is called again when that is done
	case d.ends.CloseWrite == nil:
		d.loop.NextTick(func() { f.Finished(nil) })
	default:
		// As on a socket, a reset is for the reading side to report.
		d.run(d.ends.CloseWrite, func(error) { f.Finished(nil) })
	}
}

// run makes a blocking call on a goroutine, and then calls done on the loop.
func (d *device) run(call func() error, done func(error)) {
	called := uv.Go(d.loop, func(context.Context) (struct{}, error) { return struct{}{}, call() })
	called.OnSettled(func(_ struct{}, err error) { d.values.Run(func() { done(err) }) })
}

// linger is how long a closed stream goes on writing what it had reported as sent.
const linger = 10 * time.Second

func (d *device) closeEnds() {
	if d.ends.Close == nil {
		return
	}
	closeOnce := sync.OnceValue(d.ends.Close)
	mustFinish := d.draining && !d.busy
	d.ends.Close = nil
	go func() {
		if mustFinish {
			defer time.AfterFunc(linger, func() { _ = closeOnce() }).Stop()
			_ = d.drain()
		}
		_ = closeOnce()
	}()
}

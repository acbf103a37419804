package uvnet

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// A renegotiation lets a server of TLS 1.2 ask its client for another handshake. crypto/tls
// runs that inside Read, where it must be able to wait. So on a connection that allows it,
// each Read is a task, which ends at once unless a handshake has begun.
//
// While that task waits it holds the locks of the [tls.Conn], which nothing else may touch.
type renegotiation struct {
	device *tlsDevice
	state  tls.ConnectionState // as of the last handshake

	flights    int    // how many times handshake messages were sent
	needsReply bool   // Read must wait for records
	underWay   bool   // the task is suspended
	wake       func() // resumes it
	heldCall   func() // the device's Write or Shutdown that came meanwhile, or nil
}

func newRenegotiation(d *tlsDevice) *renegotiation {
	return &renegotiation{device: d, state: d.conn.ConnectionState(), wake: func() {}}
}

// read is [tls.Conn.Read]. If that has to wait, the result goes to [renegotiation.finish].
func (r *renegotiation) read(p []byte) (int, error) {
	d, l := r.device, r.device.raw.Loop()
	buffer := buffers.Get().(*scratch) // the task may outlive p
	var (
		n        int
		err      error
		returned bool
	)
	task := l.Async(func(*uv.Task) error {
		n, err = d.conn.Read(buffer[:min(len(p), len(buffer))])
		returned = true
		return nil
	})
	if returned {
		defer buffers.Put(buffer)
		return copy(p, buffer[:n]), err
	}
	r.underWay = true
	d.records.timer = limitHandshake(d.raw, DefaultHandshakeTimeout)
	d.records.timer.Unref()
	d.raw.Resume()
	task.OnSettled(func(_ struct{}, panicked error) { r.finish(buffer[:n], cmp.Or(panicked, err)) })
	return 0, errNoRecord
}

// sentFlight follows each write of handshake messages. Read must wait for records until the
// handshake is over, and no longer. The only sign of that from crypto/tls is that
// ConnectionState stops blocking, so a goroutine calls it.
func (r *renegotiation) sentFlight() {
	r.flights++
	r.needsReply = true
	flight, conn := r.flights, r.device.conn
	unlocked := uv.Go(r.device.raw.Loop(), func(context.Context) (tls.ConnectionState, error) {
		return conn.ConnectionState(), nil
	})
	unlocked.OnSettled(func(tls.ConnectionState, error) {
		if flight == r.flights {
			r.needsReply = false
			r.wake()
		}
	})
}

// wait suspends the task until records arrive, or the handshake turns out to be over.
func (r *renegotiation) wait() error {
	l := r.device.raw.Loop()
	woken, resolver := uv.WithResolvers[struct{}](l)
	r.wake = func() { resolver.Resolve(struct{}{}) }
	_, err := woken.Await(l.CurrentTask())
	return err
}

func (r *renegotiation) receive(arrived []byte) {
	records := &r.device.records
	records.arrived = append(records.arrived, arrived...)
	r.wake()
}

// holdWrite takes some of p, to be written after the handshake.
func (r *renegotiation) holdWrite(f *uvio.Feed, p []byte) (n int) {
	held := slices.Clone(p[:min(len(p), uvio.HighWaterMark)])
	r.heldCall = func() {
		_, busy, err := r.device.Write(f, held)
		if err != nil || !busy {
			f.Flushed(err)
		}
	}
	return len(held)
}

func (r *renegotiation) finish(plaintext []byte, err error) {
	d, heldCall := r.device, r.heldCall
	r.underWay, r.needsReply, r.heldCall = false, false, nil
	r.state = d.conn.ConnectionState()
	d.records.timer.Stop()
	d.records.timer = nil
	if !d.reading {
		d.raw.Pause()
	}
	if !r.state.HandshakeComplete {
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		d.stream.CloseWithError(fmt.Errorf("TLS renegotiation with %v: %w", d.raw.RemoteAddr(), err))
		return
	}
	rest := d.records.arrived
	d.records.arrived = nil
	defer d.decrypt(rest)
	defer d.deliver(plaintext, err)
	if heldCall != nil && !d.closing {
		heldCall()
	}
}

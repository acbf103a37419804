package handles

// #include "uv_handles.h"
import "C"

import (
	"cmp"
	"errors"
	"runtime"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/reqs"
)

// An IPC pipe passes handles along with its data.

var errNoData = errors.New("a handle must be sent with at least one byte")

func (p *Pipe) acceptHandle(target *fdHandle) C.int {
	status := p.accept(target)
	if status == 0 {
		target.unpollable = !target.canPoll(target.fd())
	}
	if status == 0 && target.kind != libuv.UDPHandle { // the sender's may be blocking
		C.uv_stream_set_blocking((*C.uv_stream_t)(target.object.Ptr()), 0)
	}
	// uv_accept also watches the pipe for data, and would spin on it unread.
	if !p.reading && p.readStart(nil) == 0 {
		C.uv_read_stop(p.uvStream())
	}
	return status
}

// PendingCount wraps uv_pipe_pending_count: the handles that have arrived with
// the data read so far, and wait for [Pipe.Accept].
func (p *Pipe) PendingCount() (count int) {
	p.inspect("uv_pipe_pending_count", func() { count = int(C.uv_pipe_pending_count(p.pipe())) })
	return count
}

// PendingType wraps uv_pipe_pending_type: the type of the first of them.
func (p *Pipe) PendingType() (kind libuv.HandleType) {
	p.inspect("uv_pipe_pending_type", func() { kind = libuv.HandleType(C.uv_pipe_pending_type(p.pipe())) })
	return kind
}

// doSendHandle makes a C call that passes a handle along with data.
func (p *Pipe) doSendHandle(op string, data []byte, sent *fdHandle, call func(*C.uv_stream_t) C.int) error {
	if len(data) == 0 {
		return uverr.Refuse(op, errNoData)
	}
	return p.doWithHandle(op, sent, func() C.int {
		switch {
		case !p.ipc:
			return C.UV_EINVAL
		case p.unpollable:
			return C.UV_ENOTSOCK
		case sent.fd() < 0:
			return C.UV_EBADF
		case runtime.GOOS == "windows" && sent.kind != libuv.TCPHandle:
			return C.UV_ENOTSUP
		}
		sent.adoption.Share()
		return call((*C.uv_stream_t)(sent.object.Ptr()))
	})
}

// WriteHandle wraps uv_write2: it is Write that also passes a copy of handle's
// descriptor. If handle is closed before that goes out, done gets [libuv.EBADF].
// Windows can pass only a [*TCP].
func (p *Pipe) WriteHandle(data []byte, handle Socket, done func(error)) (*reqs.Write, error) {
	const op = "uv_write2"
	var ticket *native.Ticket
	var err error
	refusal := p.doSendHandle(op, data, fdHandleOf(handle), func(sent *C.uv_stream_t) C.int {
		ticket, err = p.write2(op, data, handle.socket().object.Retain(), sent, done)
		return 0
	})
	return (*reqs.Write)(ticket), cmp.Or(refusal, err)
}

// write2 wraps uv_write2, and calls release once libuv can no longer look at the sent handle.
func (p *Pipe) write2(op string, data []byte, release func(), sent *C.uv_stream_t, done func(error)) (ticket *native.Ticket, err error) {
	r, m, err := p.prepare(op, &native.Payload{Kind: C.UV_WRITE, Buffers: [][]byte{data}}, func(err error) {
		release()
		if done != nil {
			done(err)
		}
	})
	if err == nil {
		ticket, err = r.started(p.noteWrite(C.uv_write2((*C.uv_write_t)(m.Request), p.uvStream(),
			(*C.uv_buf_t)(m.Buffers), C.uint(m.Count), sent, C.uv_write_cb(C.gouv_after_write))))
	}
	if err != nil {
		release()
	}
	return ticket, err
}

// TryWriteHandle wraps uv_try_write2: it is TryWrite that also passes a copy of
// handle's descriptor, if any data goes out. On Windows none ever does.
func (p *Pipe) TryWriteHandle(data []byte, handle Socket) (int, error) {
	var written C.int
	err := p.doSendHandle("uv_try_write2", data, fdHandleOf(handle), func(sent *C.uv_stream_t) C.int {
		bytes, size := bytesOf(data)
		written = C.gouv_try_write(p.uvStream(), bytes, size, sent)
		return written
	})
	return int(max(written, 0)), err
}

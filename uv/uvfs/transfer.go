package uvfs

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/descriptor"
	"github.com/go-libuv/libuv/reqs"
)

// A position is where a transfer starts.
type position struct {
	offset int64
	fixed  bool
}

var current = position{offset: reqs.CurrentOffset}

func at(offset int64) position { return position{offset, true} }

func (p position) after(bytes int) position {
	if p.fixed {
		p.offset += int64(bytes)
	}
	return p
}

// largestCall is the most that one system call moves. A context is looked at between
// calls, and some releases of libuv refuse 2 GiB.
const largestCall = 64 << 20

// A transfer is a read or a write, and how far it has got. Its methods block.
type transfer struct {
	ctx   context.Context
	data  []byte
	from  position
	fill  bool // it reads until data is full, and not just once
	count int
}

// step makes one call of read or write.
func (t *transfer) step(call func(int64, ...[]byte) reqs.Query[int]) (n int, err error) {
	if t.from.fixed && t.from.offset < 0 {
		return 0, errNegativeOffset
	}
	if t.count > 0 && t.ctx != nil && t.ctx.Err() != nil {
		return 0, context.Cause(t.ctx)
	}
	rest := t.data[t.count:]
	for err = libuv.EINTR; errors.Is(err, libuv.EINTR); {
		n, err = call(t.from.after(t.count).offset, rest[:min(len(rest), largestCall)]).Run()
	}
	t.count += n
	return n, err
}

func (t *transfer) read(raw reqs.File) error {
	for t.count < len(t.data) {
		n, err := t.step(raw.Read)
		switch {
		case err != nil:
			return err
		case n == 0 && awaitsWriter(raw):
			return libuv.EAGAIN
		case t.count == 0:
			return io.EOF
		case n == 0 || !t.fill:
			return nil
		}
	}
	return nil
}

var errAppending = refuse(libuv.EINVAL, "the file was opened to append, so it cannot be written at an offset")

func (t *transfer) write(raw reqs.File) error {
	if t.from.fixed {
		err := descriptor.Control("write", raw, func(fd int) error {
			if descriptor.Appends(fd) {
				return errAppending
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	for t.count < len(t.data) {
		n, err := t.step(raw.Write)
		if n == 0 {
			return cmp.Or[error](err, libuv.EIO)
		}
	}
	return nil
}

// read performs t in its turn. done gets the count even with an error.
func (f *File) read(t *transfer, done func(int, error)) {
	op := &operation{verb: "read", effect: reads, ctx: t.ctx, settle: func(err error) { done(t.count, err) }}
	if t.from.fixed && f.readLane == &f.inOrder {
		op.effect = readsAt
	}
	f.submit(f.readLane, op, t.read)
}

// write is read for a write.
func (f *File) write(t *transfer, done func(int, error)) {
	f.submit(&f.inOrder, &operation{verb: "write", effect: changes, ctx: t.ctx, settle: func(err error) { done(t.count, err) }}, t.write)
}

package uvfs

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strings"
	"sync"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/descriptor"
	"github.com/go-libuv/libuv/internal/filejob"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
)

// ReadFile gives all of a file's content. It reads to the end whatever size the
// file states, and waits for the writer of a FIFO without holding a thread.
//
// It refuses with [libuv.EFBIG] a file that would not fit in memory, one that runs more
// than 2 GiB past its stated size, and a character device that gives more than 64 MiB.
func ReadFile(l *uv.Loop, name string) *uv.Promise[[]byte] {
	return readFile(context.Background(), l, "uvfs.ReadFile", name)
}

// ReadFileContext is [ReadFile] that gives up when ctx ends.
func ReadFileContext(ctx context.Context, l *uv.Loop, name string) *uv.Promise[[]byte] {
	return readFile(ctx, l, "uvfs.ReadFileContext", name)
}

// A wholeRead is a call of ReadFile. It takes one job for a small file. A large one takes a
// second, as only the loop can make the slice that it is read into.
type wholeRead struct {
	ctx      context.Context
	loop     *uv.Loop
	name     string
	resolver uv.Resolver[[]byte]
	unwatch  func()
}

func readFile(ctx context.Context, l *uv.Loop, caller, name string) *uv.Promise[[]byte] {
	module.Own(l, caller)
	requireContext(ctx, caller)
	promise, resolver := uv.WithResolvers[[]byte](l)
	r := &wholeRead{ctx: ctx, loop: l, name: name, resolver: resolver}
	// A job cannot be interrupted, but it has no buffer of the caller's.
	r.unwatch = l.OnDone(ctx, func(cause error) { r.settle(nil, cause) })
	r.open()
	return promise
}

func (r *wholeRead) settle(content []byte, err error) {
	r.unwatch()
	r.resolver.Settle(content, pathError("read", r.name, err))
}

func (r *wholeRead) open() {
	if err := context.Cause(r.ctx); err != nil {
		r.settle(nil, err)
		return
	}
	job := filejob.Job{Kind: filejob.ReadFile, Path: r.name}
	if err := job.Start(r.loop.Raw(), r.afterJob); err != nil {
		r.settle(nil, pathError("open", r.name, err))
	}
}

func (r *wholeRead) afterJob(result filejob.Result) {
	switch size := result.Size; {
	case r.loop.Stopped() || r.ctx.Err() != nil:
		if result.FD >= 0 {
			descriptor.Close(result.FD)
		}
		if !r.loop.Stopped() {
			r.settle(nil, context.Cause(r.ctx))
		}
	case result.Status == libuv.EAGAIN && result.Step == "open":
		r.loop.SetTimeout(reopenDelay, r.open)
	case result.FD < 0:
		r.settle(result.Content, pathError(result.Step, r.name, errorOf(result.Status)))
	case result.Content == nil && size > 0 && size <= maxSize():
		rest := filejob.Job{Kind: filejob.ReadRest, FD: result.FD, Size: size, Data: unzeroed(int(size) + 1)}
		if err := rest.Start(r.loop.Raw(), r.afterJob); err != nil {
			descriptor.Close(result.FD)
			r.settle(nil, err)
		}
	default:
		r.finish(result)
	}
}

// finish does in a task what the jobs could not, and closes the file.
func (r *wholeRead) finish(begun filejob.Result) {
	raw, _ := reqs.NewFile(descriptor.Surrendered(begun.FD), r.name) // fails only to duplicate
	f := newFile(r.loop, r.name)
	f.raw.Store(&raw)
	r.loop.Async(func(*uv.Task) error {
		content, err := readOn(r.ctx, f.Blocking(), begun.Content, begun.Size)
		r.settle(content, cmp.Or(err, f.Blocking().Close()))
		return nil
	})
}

// unzeroed is make without the pass over the memory, which would hold up the loop. The
// caller must let nobody see what it has not overwritten.
func unzeroed(size int) []byte {
	var room strings.Builder
	room.Grow(size)
	room.WriteByte(0) // an empty string need not point at it
	return unsafe.Slice(unsafe.StringData(room.String()), size)
}

// Go cannot recover from running out of memory, so a file must not ask for that.
var (
	maxSize     = sync.OnceValue(func() int64 { return int64(min(filejob.UsableMemory(), math.MaxInt) / 4 * 3) })
	maxUnstated = func() int64 { return min(2<<30, maxSize()/2) } // it is held twice, to be joined
)

// A character device that gives this much, such as /dev/zero, is not going to end.
const maxFromDevice = 64 << 20

const leastPiece, largestPiece = 64 << 10, 16 << 20

// readOn reads a file that has no stated size, or has passed it.
func readOn(ctx context.Context, r *BlockingFile, first []byte, stated int64) ([]byte, error) {
	if stated > maxSize() {
		return nil, tooLarge(r.file.name, maxSize())
	}
	limit := max(stated, 0) + maxUnstated()
	if info, err := r.Stat(); err == nil && info.Mode()&fs.ModeCharDevice != 0 {
		limit = min(limit, maxFromDevice)
	}
	pieces, total := [][]byte{first}, int64(len(first))
	for stated = max(stated, 0); ; {
		piece := make([]byte, min(max(total-stated, leastPiece), largestPiece))
		n, err := r.read(&transfer{ctx: ctx, data: piece, from: current, fill: true})
		if err != nil && err != io.EOF { //nolint:errorlint // nothing here wraps it
			return nil, err
		}
		pieces, total = append(pieces, piece[:n]), total+int64(n)
		switch {
		case total > limit:
			return nil, tooLarge(r.file.name, limit)
		case n < len(piece):
			return bytes.Join(pieces, nil), nil
		}
	}
}

func tooLarge(name string, limit int64) error {
	return pathError("read", name, refuse(libuv.EFBIG, fmt.Sprintf("more than %d bytes is too much to read at once; use ReadStream", limit)))
}

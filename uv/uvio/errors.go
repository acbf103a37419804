package uvio

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"

	"github.com/go-libuv/libuv"
)

var (
	// ErrClosed says that the stream was closed, with no error, before the call or
	// before the operation was over. It also matches [net.ErrClosed],
	// [io/fs.ErrClosed] and [libuv.ErrClosed].
	ErrClosed error = closedError{}
	// ErrEnded refuses data after [Stream.End], or for a stream that is only read.
	ErrEnded = errors.New("the stream takes no more data")
	// ErrWouldWait says that a blocking-style call was made in a plain callback,
	// and could not finish at once.
	ErrWouldWait = errors.New("the call has to wait, which only a task or another goroutine can do; see uv.Async")
	// ErrQueueFull closes a stream whose peer has fallen [MaxQueued] behind writers that
	// cannot wait for it.
	ErrQueueFull = fmt.Errorf("the peer has fallen %d MiB behind a writer that cannot wait for it", MaxQueued>>20)
	// ErrStalled closes a stream that is past its [Stream.SetStallTimeout]. It also matches
	// [os.ErrDeadlineExceeded].
	ErrStalled = fmt.Errorf("the peer has stopped reading: %w", os.ErrDeadlineExceeded)
)

type closedError struct{}

func (closedError) Error() string { return "the stream is closed" }
func (closedError) Is(target error) bool {
	return target == net.ErrClosed || target == fs.ErrClosed || target == libuv.ErrClosed
}

package uvexec

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/go-libuv/libuv/uv"
)

// ErrOutputLimit says that a child printed more than its command's MaxOutput.
var ErrOutputLimit = errors.New("the output is longer than MaxOutput")

// Result is how a child of [Run] ended, and what it printed.
type Result struct {
	Exit
	// Stdout and Stderr are empty unless they were pipes.
	Stdout, Stderr []byte
}

// An Error is a [Run] that did not succeed.
type Error struct {
	// Name is the program.
	Name string
	// Result has what was printed until then.
	Result
	// Err is why the child could not be started or was stopped. It is nil if the
	// child just exited with a code other than zero, or was killed.
	Err error
}

// quotedStderr is how much of the end of standard error a message quotes.
const quotedStderr = 512

// Error names the program and the cause, and quotes the end of its standard error.
func (e *Error) Error() string {
	message := fmt.Sprintf("uvexec.Run %s: %v", e.Name, e.Exit)
	if e.Err != nil {
		message = fmt.Sprintf("uvexec.Run %s: %v", e.Name, e.Err)
	}
	if tail := bytes.TrimSpace(e.Stderr[max(len(e.Stderr)-quotedStderr, 0):]); len(tail) > 0 {
		message += fmt.Sprintf(": %q", tail)
	}
	return message
}

// Unwrap returns Err.
func (e *Error) Unwrap() error { return e.Err }

// Run is execFile: it runs a program to its end, and captures its output. A standard
// input that would be a pipe is empty, unless the command has Input.
//
// Unless the exit code is zero, the promise is rejected with an [*Error]. That
// matches [context.DeadlineExceeded] after a timeout, [ErrOutputLimit], or the reason
// why the program could not be started, such as [io/fs.ErrNotExist].
func Run(l *uv.Loop, cmd Cmd) *uv.Promise[Result] { return RunContext(context.Background(), l, cmd) }

// RunContext is [Run] for a child that is stopped when ctx ends. The error then
// matches the context's cause.
func RunContext(ctx context.Context, l *uv.Loop, cmd Cmd) *uv.Promise[Result] {
	if cmd.Stdin.kind == piped && cmd.Input == nil {
		cmd.Stdin = Discard()
	}
	c := spawn(ctx, l, "uvexec.Run", &cmd)
	c.awaited = true
	limit := cmp.Or(cmd.MaxOutput, DefaultMaxOutput)
	out, errOut := c.capture(c.Stdout, limit), c.capture(c.Stderr, limit)
	promise, r := uv.WithResolvers[Result](l)
	c.onClose.On(func(exit Exit) {
		result := Result{exit, out.take(), errOut.take()}
		if c.err == nil && exit.Code == 0 {
			r.Resolve(result)
		} else {
			r.Reject(&Error{cmd.Name, result, c.err})
		}
	})
	return promise
}

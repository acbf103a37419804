package uvproc

import (
	"errors"
	"os"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// ErrNotTerminal refuses what only a terminal can do.
var ErrNotTerminal = errors.New("it is not a terminal")

// standardStreams are one loop's, each nil until it is asked for.
type standardStreams struct {
	in       *Input
	out, err *Output
}

func streamsOf(l *uv.Loop, op string) *standardStreams {
	module.Own(l, op)
	return uv.Shared[standardStreams](l)
}

// loopOf returns nil, which every call refuses, for the stream of a zero Input or Output.
func loopOf(stream interface{ Loop() *uv.Loop }) *uv.Loop {
	if stream == nil {
		return nil
	}
	return stream.Loop()
}

// An Output is standard output or standard error.
//
// Writes are synchronous, so they keep their place beside [fmt.Println] and survive
// [os.Exit]. Like those of fmt.Println, they stop the loop while a pipe is full.
// The Writer needs no turn of the loop, so a logger can use it from any goroutine.
// [uvio.Pipe] leaves an Output open. As in Node, a write that fails, as with EPIPE, is
// uncaught unless something listens for the error.
type Output struct {
	uvio.Writable
	file *os.File
	tty  *handles.TTY // opened by the first question about the size
}

// Stdout returns the loop's standard output.
func Stdout(l *uv.Loop) *Output { return output(l, &streamsOf(l, "uvproc.Stdout").out, os.Stdout) }

// Stderr returns the loop's standard error.
func Stderr(l *uv.Loop) *Output { return output(l, &streamsOf(l, "uvproc.Stderr").err, os.Stderr) }

func output(l *uv.Loop, slot **Output, file *os.File) *Output {
	if *slot == nil {
		stream := uvio.New(l, outputDevice{baseDevice{l}, file}, uvio.Options{Writable: true, Shared: true})
		*slot = &Output{Writable: stream, file: file}
	}
	return *slot
}

// IsTerminal is isTTY.
func (o *Output) IsTerminal() bool {
	kind, _ := handles.Guess(o.file)
	return kind == libuv.TTYHandle
}

// Size returns the terminal's present size, or [ErrNotTerminal].
func (o *Output) Size() (columns, rows int, err error) {
	const op = "uvproc.Size"
	if err := loopOf(o.Writable).Check(op); err != nil {
		return 0, 0, err
	}
	if o.tty == nil {
		if !o.IsTerminal() {
			return 0, 0, uverr.Refuse(op, ErrNotTerminal)
		}
		o.tty, err = handles.NewTTY(o.Loop().Raw(), o.file)
		if err != nil {
			return 0, 0, err
		}
	}
	return o.tty.Size()
}

// OnResize listens for a change of the terminal's size, which does not keep the loop
// alive. It fails as [Output.Size] does.
func (o *Output) OnResize(fn func(columns, rows int)) (remove func(), err error) {
	const op = "uvproc.OnResize"
	if fn == nil {
		return nil, uverr.Refuse(op, libuv.ErrNilCallback)
	}
	columns, rows, err := o.Size()
	if err != nil {
		return nil, err
	}
	return listen(o.Loop(), op, resizeSignal, func() {
		if c, r, err := o.Size(); err == nil && (c != columns || r != rows) {
			columns, rows = c, r
			fn(c, r)
		}
	}, false)
}

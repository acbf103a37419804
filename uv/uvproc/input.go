package uvproc

import (
	"os"
	"runtime"
	"syscall"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/console"
	"github.com/go-libuv/libuv/internal/inet"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvio"
)

// An Input is standard input. It reads, and keeps the loop alive, only while it is
// flowing or a Reader waits for it.
type Input struct {
	uvio.Readable
	terminal *terminal // nil unless it is one
}

// Stdin returns the loop's standard input. If that cannot be read, as a directory
// cannot, the stream fails when it is first asked for data.
func Stdin(l *uv.Loop) *Input {
	s := streamsOf(l, "uvproc.Stdin")
	if s.in == nil {
		s.in = new(Input)
		if err := s.in.open(l, os.Stdin); err != nil {
			s.in.Readable = newLazyStream(l, unreadable{baseDevice{l}, err})
		}
	}
	return s.in
}

func newLazyStream(l *uv.Loop, device uvio.Device) uvio.Readable {
	return uvio.New(l, device, uvio.Options{Readable: true, Lazy: true})
}

func (in *Input) open(l *uv.Loop, file *os.File) error {
	kind, err := handles.Guess(file)
	if err != nil {
		return err
	}
	var device uvio.Device
	switch kind {
	case libuv.TTYHandle:
		in.terminal, err = openTerminal(l, file)
		device = in.terminal
	case libuv.PipeHandle:
		pipe, failure := handles.NewPipe(l.Raw(), false)
		device, err = adopt(l, file, pipe, failure)
	case libuv.TCPHandle:
		tcp, failure := handles.NewTCP(l.Raw())
		device, err = adopt(l, file, tcp, failure)
	default:
		opened, err := uvfs.NewFile(l, file, file.Name())
		if err == nil {
			in.Readable = opened.ReadStream()
		}
		return err
	}
	if err == nil {
		in.Readable = newLazyStream(l, device)
	}
	return err
}

type opener interface {
	handles.Stream
	Open(syscall.Conn) error
}

// adopt opens a new handle on file, and returns its device. err is that of the handle's
// constructor.
func adopt(l *uv.Loop, file *os.File, handle opener, err error) (uvio.Device, error) {
	if _, err := inet.SetUp(handle, err, func() error { return handle.Open(file) }); err != nil {
		return nil, err
	}
	device := uvio.HandleDevice{Handle: handle}
	if runtime.GOOS == "windows" || !sameFile(file, os.Stdout) && !sameFile(file, os.Stderr) {
		return device, nil
	}
	uverr.Must(handle.SetBlocking(true))
	return &sharedSocket{HandleDevice: device, loop: l}, nil
}

// IsTerminal is isTTY.
func (in *Input) IsTerminal() bool { return in.terminal != nil }

// SetRawMode has the terminal deliver each key at once, with no echo, and Ctrl-C as a
// byte and not a signal. It fails with [ErrNotTerminal], or with [libuv.EBUSY] while
// another loop has set raw mode.
//
// The terminal is restored when the stream closes or the loop ends, and before a signal
// such as SIGTERM ends the process. [os.Exit] and a crash run no code, so end the loop
// first: call log.Fatal with the error that [uv.Run] returns, and not in a callback.
func (in *Input) SetRawMode(raw bool) (err error) {
	const op = "uvproc.SetRawMode"
	if err := loopOf(in.Readable).Check(op); err != nil {
		return err
	}
	switch t := in.terminal; {
	case t == nil:
		return uverr.Refuse(op, ErrNotTerminal)
	case !raw:
		return t.leaveRawMode()
	case t.loopEnded:
		return uverr.Refuse(op, uv.ErrStopped)
	case t.restore == nil:
		t.restore, err = console.MakeRaw(op, t.tty)
	}
	return err
}

// IsRaw reports whether [Input.SetRawMode] is in effect.
func (in *Input) IsRaw() bool {
	return module.OwnUnlessStopped(loopOf(in.Readable), "uvproc.IsRaw") && in.terminal != nil && in.terminal.restore != nil
}

package handles

// #include "uv.h"
import "C"

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
)

// Process is a uv_process_t: a child process. It is active until the child exits.
type Process struct {
	handle
	pid    int
	onExit func(Exit) // nil once the child is reaped, and its id free for reuse
}

// Exit is how a process ended.
type Exit struct {
	Code   int
	Signal os.Signal // that killed it, or nil
}

var errEveryProcess = errors.New("the id would signal this process's group, or every process")

// Spawn wraps uv_spawn. onExit, which may be nil, runs when the child has ended, unless
// the handle is closed first; the child then goes on, and a goroutine waits for it.
//
// After an error there is no handle to close, but the pipes of [CreatePipe] may
// have been opened.
func Spawn(loop *libuv.Loop, options ProcessOptions, onExit func(Exit)) (*Process, error) {
	const op = "uv_spawn"
	if onExit == nil {
		onExit = func(Exit) {}
	}
	var memory native.Strings
	defer memory.Free()
	nativeOptions, err := options.convert(op, &memory)
	if err != nil {
		return nil, err
	}
	p := &Process{onExit: onExit}
	err = withStdio(op, loop, options.Stdio, nativeOptions.stdio, func() error { return p.start(op, loop, nativeOptions) })
	return opened(p, uverr.At(err, options.File))
}

func (p *Process) start(op string, loop *libuv.Loop, options *C.uv_process_options_t) error {
	var status C.int
	subscribeToExits(+1)
	err := p.open(loop, op, libuv.ProcessHandle, p, func(loop *C.uv_loop_t, h unsafe.Pointer) C.int {
		status = C.gouv_spawn(loop, (*C.uv_process_t)(h), options)
		p.pid = int(C.uv_process_get_pid((*C.uv_process_t)(h)))
		// A failure leaves the handle to be closed, except for some in newer releases.
		if status < 0 && C.gouv_handle_is_listed(loop, (*C.uv_handle_t)(h)) != 0 {
			p.hide()
			return 0
		}
		return status
	})
	if err == nil && status == 0 {
		return nil
	}
	p.stopWatching()
	if err == nil {
		err = cmp.Or(p.Close(nil), uverr.Err(op, "", libuv.Errno(status)))
	}
	return err
}

func (p *Process) stopWatching() {
	p.onExit = nil
	subscribeToExits(-1)
}

// Pid wraps uv_process_get_pid. Any goroutine may call it.
func (p *Process) Pid() int { return p.pid }

// Kill wraps uv_process_kill. Once the child has exited, the error is
// [libuv.ESRCH].
func (p *Process) Kill(sig os.Signal) error {
	const op = "uv_process_kill"
	number, err := numberOf(op, sig)
	if err != nil {
		return err
	}
	return p.do(op, func() C.int {
		if p.onExit == nil {
			return C.UV_ESRCH
		}
		return C.uv_process_kill((*C.uv_process_t)(p.object.Ptr()), number)
	})
}

func (p *Process) event(event core.Event) {
	onExit, exit := p.onExit, Exit{Code: int(event.Status)}
	p.stopWatching()
	if event.Detail != 0 {
		exit.Signal = syscall.Signal(event.Detail)
	}
	onExit(exit)
}

// afterClose keeps a child that libuv has stopped watching from staying a zombie.
func (p *Process) afterClose() {
	if p.onExit == nil {
		return
	}
	p.stopWatching()
	reap(p.pid)
}

// Kill wraps uv_kill. A pid below -1 names a process group; 0 and -1 are refused.
// Signal 0 only asks whether the process exists.
func Kill(pid int, sig os.Signal) error {
	const op = "uv_kill"
	number, err := numberOf(op, sig)
	switch {
	case err != nil:
		return err
	case pid == 0 || pid == -1:
		return uverr.Refuse(op, errEveryProcess)
	case pid < 0 && runtime.GOOS == "windows":
		return uverr.Unsupported(op, "process groups")
	case int(C.int(pid)) != pid:
		return uverr.Refuse(op, errOutOfRange)
	}
	return uverr.Err(op, "", libuv.Errno(C.uv_kill(C.int(pid), number)))
}

// DisableStdioInheritance wraps uv_disable_stdio_inheritance: it marks the
// descriptors that this process inherited as closed on exec.
func DisableStdioInheritance() { C.uv_disable_stdio_inheritance() }

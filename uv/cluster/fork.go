package cluster

import (
	"fmt"
	"os"
	"slices"
	"syscall"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/inet"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv/uvexec"
)

// Fork starts a worker, with entries like "KEY=value" added to its environment. It
// shares this process's standard output and error, and has no standard input.
func (p *Primary) Fork(env ...string) (w *Worker, err error) {
	const op = "cluster.Primary.Fork"
	if err := p.loop.Check(op); err != nil {
		return nil, err
	}
	if p.shutDown {
		return nil, uverr.Refuse(op, ErrShutDown)
	}
	files := make([]syscall.Conn, workerFiles)
	files[primaryPipeFile] = p.primaryPipe
	var pipes [primaryPipeFile]*handles.Pipe
	for i := range pipes {
		var theirs *os.File
		pipes[i], theirs, err = p.socketPair(i == handlesFile)
		if err != nil {
			return nil, err
		}
		files[i] = theirs
		defer func() {
			_ = theirs.Close()
			if w == nil {
				uverr.Must(pipes[i].Close(nil))
			}
		}()
	}
	child := uvexec.Spawn(p.loop, uvexec.Cmd{
		Name: p.config.Program, Args: p.config.Args,
		Env:   slices.Concat(os.Environ(), env, []string{fmt.Sprint(idVariable, "=", p.lastID+1)}),
		Stdin: uvexec.Discard(), Stdout: uvexec.Inherit(), Stderr: uvexec.Inherit(), ExtraFiles: files,
	})
	if err := child.Err(); err != nil {
		child.OnError(func(error) {}) // it is returned instead
		return nil, err
	}
	p.lastID++
	w = &Worker{primary: p, id: p.lastID, env: slices.Clone(env), child: child, bindings: map[uint32]*binding{}}
	w.open(p.loop, pipes[channelFile], w.handleControl, w.channelEnded)
	w.socketSender.start(p.loop, pipes[handlesFile], w.dispatchConnections)
	child.OnExit(w.reaped)
	p.workers = append(p.workers, w)
	p.loop.NextTick(func() { p.onFork.Emit(w) })
	return w, nil
}

func (p *Primary) socketPair(ipc bool) (*handles.Pipe, *os.File, error) {
	ours, theirs, err := handles.SocketPair()
	if err != nil {
		return nil, nil, err
	}
	defer ours.Close()
	pipe, err := inet.OpenPipe(p.loop.Raw(), ours, ipc)
	if err != nil {
		_ = theirs.Close()
		return nil, nil, err
	}
	return pipe, theirs, nil
}

package uvexec

import (
	"context"
	"fmt"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

// Spawn starts a child, which keeps the loop alive until it exits. As in Node, a
// failure to start is an error event, on the next tick.
func Spawn(l *uv.Loop, cmd Cmd) *Child { return spawn(context.Background(), l, "uvexec.Spawn", &cmd) }

// SpawnContext is [Spawn] for a child that is stopped when ctx ends. It then emits
// the context's cause as an error, before exit.
func SpawnContext(ctx context.Context, l *uv.Loop, cmd Cmd) *Child {
	return spawn(ctx, l, "uvexec.SpawnContext", &cmd)
}

func spawn(ctx context.Context, l *uv.Loop, op string, cmd *Cmd) *Child {
	module.Own(l, op)
	if ctx == nil {
		panic(uverr.Refuse(op, uverr.ErrNilContext))
	}
	c := &Child{loop: l, exit: Exit{Code: -1}}
	var files childFiles
	c.err = c.start(ctx, op, cmd, &files)
	files.closeChildEnds()
	c.openStreams(cmd, &files)
	if c.err != nil {
		l.NextTick(func() { c.finish(c.emitError) })
		return c
	}
	l.NextTick(func() { c.onSpawn.Emit(struct{}{}) })
	c.supervise(ctx, cmd)
	if cmd.Input != nil {
		_, _ = c.Stdin.Send(cmd.Input) // a child need not read it
		c.Stdin.End()
	}
	return c
}

func (c *Child) start(ctx context.Context, op string, cmd *Cmd, files *childFiles) error {
	options, err := cmd.options(op)
	switch {
	case err != nil:
		return err
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case cmd.Timeout < 0:
		return timeoutError(cmd.Timeout)
	}
	if err := files.connect(c.loop, op, cmd); err != nil {
		return err
	}
	options.Stdio = files.child
	c.process, err = handles.Spawn(c.loop.Raw(), options, c.reaped)
	if err != nil && cmd.Dir != "" { // libuv blames the program for a bad directory too
		return uverr.At(err, fmt.Sprintf("%s in directory %s", cmd.Name, cmd.Dir))
	}
	return err
}

func (c *Child) openStreams(cmd *Cmd, files *childFiles) {
	if cmd.Stdin.kind == piped {
		c.Stdin = c.openStream(stdin, files)
	}
	if cmd.Stdout.kind == piped {
		c.Stdout = c.openStream(stdout, files)
	}
	if cmd.Stderr.kind == piped {
		c.Stderr = c.openStream(stderr, files)
	}
}

func (c *Child) openStream(fd int, files *childFiles) *uvio.Stream {
	pipe := files.ours[fd]
	switch {
	case pipe == nil:
		return c.closedStream()
	case fd == stdin:
		return uvio.New(c.loop, uvio.HandleDevice{Handle: pipe}, uvio.Options{Writable: true, Quiet: true})
	default:
		o := newOutput(c, pipe)
		c.outputs = append(c.outputs, o)
		return o.stream
	}
}

// closedStream stands in for a pipe that was never made, so that callers need not check.
func (c *Child) closedStream() *uvio.Stream {
	unopened, err := handles.NewPipe(c.loop.Raw(), false)
	uverr.Must(err)
	s := uvio.New(c.loop, uvio.HandleDevice{Handle: unopened}, uvio.Options{Quiet: true})
	s.Close()
	return s
}

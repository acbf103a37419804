package looptest

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
)

//go:embed node.js
var nodeServer string

// A nodePool runs random scenarios on processes that it starts as they are
// needed, and uses again.
type nodePool struct {
	path string
	mu   sync.Mutex
	idle []*nodeProcess
}

func (p *nodePool) Run(ctx context.Context, s *Scenario, emit func(line string)) error {
	source, err := s.JavaScript()
	if err != nil {
		return err
	}
	process, err := p.take(ctx)
	if err != nil {
		return fmt.Errorf("%w: %w", errCannotRun, err)
	}
	reply, err := process.run(ctx, source)
	if err != nil {
		process.close()
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(string(process.stderr)))
	}
	p.put(process)
	for line := range strings.Lines(reply.Trace) {
		emit(strings.TrimSuffix(line, "\n"))
	}
	switch {
	case reply.Code == 0:
	case s.hasExitCode():
		emit(exitLine(reply.Code))
	default:
		return fmt.Errorf("exit status %d", reply.Code)
	}
	return nil
}

func (p *nodePool) take(ctx context.Context) (*nodeProcess, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		return startNode(context.WithoutCancel(ctx), p.path)
	}
	process := p.idle[last]
	p.idle = p.idle[:last]
	return process, nil
}

func (p *nodePool) put(process *nodeProcess) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, process)
}

func (p *nodePool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, process := range p.idle {
		process.close()
	}
	p.idle = nil
}

// A nodeProcess runs node.js, which also ends when its input does.
type nodeProcess struct {
	cmd     *exec.Cmd
	kill    context.CancelFunc
	input   io.Writer
	replies *json.Decoder
	stderr  excerpt
}

type nodeReply struct {
	Trace string `json:"trace"`
	Code  int    `json:"code"`
}

func startNode(ctx context.Context, path string) (*nodeProcess, error) {
	ctx, kill := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, path, "--no-warnings", "--input-type=commonjs", "--eval", nodeServer)
	p := &nodeProcess{cmd: cmd, kill: kill}
	cmd.Stderr, cmd.WaitDelay = &p.stderr, stopGrace
	cancelWithChildren(cmd)
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := cmp.Or(inputErr, outputErr, cmd.Start()); err != nil {
		kill()
		return nil, err
	}
	p.input, p.replies = input, json.NewDecoder(output)
	return p, nil
}

func (p *nodeProcess) run(ctx context.Context, source string) (reply nodeReply, err error) {
	stopWatching := context.AfterFunc(ctx, p.kill)
	_, err = io.WriteString(p.input, quote(source)+"\n")
	if err == nil {
		err = p.replies.Decode(&reply)
	}
	killed := !stopWatching()
	if killed {
		err = context.Cause(ctx)
	}
	return reply, err
}

func (p *nodeProcess) close() {
	p.kill()
	_ = p.cmd.Wait() // which says that it was killed
}

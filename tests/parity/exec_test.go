//go:build unix

package parity

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvexec"
)

// withPipes gives a command Node's 'pipe' where it is asked for, and 'ignore' elsewhere.
func withPipes(cmd uvexec.Cmd, stdin, stdout bool) uvexec.Cmd {
	cmd.Stderr = uvexec.Discard()
	if !stdin {
		cmd.Stdin = uvexec.Discard()
	}
	if !stdout {
		cmd.Stdout = uvexec.Discard()
	}
	return cmd
}

func (s *script) logsOutputOf(child *uvexec.Child) {
	child.OnClose(func(exit uvexec.Exit) { s.log("close", exit.Code) })
	child.Stdout.OnData(func(p []byte) { s.log("data", string(p)) })
	child.Stdout.OnEnd(s.logs("end"))
	child.Stdout.OnClose(func(error) { s.log("stdout close") })
}

func signalOf(exit uvexec.Exit) int { return int(exit.Signal.(syscall.Signal)) }

func TestExec(t *testing.T) {
	compare(t, "exec", map[string]func(*script){
		"streams-and-exit-code": func(s *script) {
			child := uvexec.Spawn(s.Loop, withPipes(uvexec.Shell(`read line; printf %s "$line"; exec >&-; read line; exit 3`), true, true))
			child.OnSpawn(s.logs("spawn"))
			child.OnExit(func(exit uvexec.Exit) {
				s.log("exit", exit.Code)
				s.NextTick(s.logs("tick after exit"))
			})
			s.logsOutputOf(child)
			child.Stdout.OnClose(func(error) { child.Stdin.End() })
			testkit.Must(child.Stdin.Send([]byte("hello\n")))
			s.NextTick(s.logs("tick"))
			s.log("main")
		},
		"output-after-exit": func(s *script) {
			start := filepath.Join(s.dir, "go")
			child := uvexec.Spawn(s.Loop, withPipes(uvexec.Shell(`(until test -e "$1"; do sleep 0.01; done; printf late) &`, start), false, true))
			child.OnExit(func(exit uvexec.Exit) {
				s.log("exit", exit.Code)
				_ = testkit.Must(os.Create(start)).Close()
			})
			s.logsOutputOf(child)
		},
		"missing-program": func(s *script) {
			child := uvexec.Spawn(s.Loop, withPipes(uvexec.Command("/missing"), false, true))
			child.OnSpawn(s.logs("spawn"))
			child.OnError(func(err error) { s.log("error", code(err)) })
			child.OnExit(func(uvexec.Exit) { s.log("exit") })
			child.OnClose(func(uvexec.Exit) { s.log("close") })
			child.Stdout.OnEnd(s.logs("end"))
			s.NextTick(s.logs("tick"))
			s.log("main")
		},
		"killed": func(s *script) {
			child := uvexec.Spawn(s.Loop, withPipes(uvexec.Command("sleep", "100"), true, false))
			child.OnSpawn(func() { s.log("kill", child.Kill(syscall.SIGTERM) == nil) })
			child.OnExit(func(exit uvexec.Exit) { s.log("exit", signalOf(exit), "kill", child.Kill(syscall.SIGTERM) == nil) })
			child.OnClose(func(exit uvexec.Exit) { s.log("close", signalOf(exit)) })
			child.Stdin.OnClose(func(error) { s.log("stdin close") })
		},
		"aborted": func(s *script) {
			ctx, abort := context.WithCancelCause(t.Context())
			child := uvexec.SpawnContext(ctx, s.Loop, withPipes(uvexec.Command("sleep", "100"), false, false))
			child.OnSpawn(func() { abort(errors.New("gave up")) })
			child.OnError(func(err error) { s.log("error", err) })
			child.OnExit(func(exit uvexec.Exit) { s.log("exit", signalOf(exit)) })
			child.OnClose(func(uvexec.Exit) { s.log("close") })
		},
		"run": func(s *script) {
			testkit.Task(s.Loop, func(tk *uv.Task) {
				for _, cmd := range []uvexec.Cmd{
					uvexec.Command("printf", "%s", "$HOME;"),
					uvexec.Shell("printf out; printf err >&2; exit 2"),
					{Name: "printf", Args: []string{"abcdef"}, MaxOutput: 4},
					uvexec.Command("/missing"),
				} {
					result, err := uvexec.Run(s.Loop, cmd).Await(tk)
					if failed, ok := errors.AsType[*uvexec.Error](err); ok {
						result, err = failed.Result, failed.Err
					}
					outcome := fmt.Sprint(result.Code)
					if errors.Is(err, uvexec.ErrOutputLimit) {
						outcome = "limit"
					} else if err != nil {
						outcome = code(err)
					}
					s.log(outcome, fmt.Sprintf("[%s] [%s]", result.Stdout, result.Stderr))
				}
			})
		},
	})
}

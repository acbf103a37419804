//go:build unix

package parity

import (
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv/uvproc"
)

func TestProc(t *testing.T) {
	null, stdin := testkit.Must(os.Open(os.DevNull)), os.Stdin
	os.Stdin = null // as Node's is
	t.Cleanup(func() {
		os.Stdin = stdin
		_ = null.Close()
	})
	compare(t, "proc", map[string]func(*script){
		"signal-listeners": func(s *script) {
			alive, count := s.SetTimeout(time.Hour, func() {}), 0
			raise := func() { _ = syscall.Kill(os.Getpid(), syscall.SIGUSR2) }
			testkit.Must(uvproc.OnceSignal(s.Loop, syscall.SIGUSR2, func() {
				s.log("once")
				s.NextTick(s.logs("tick"))
				s.SetImmediate(func() {
					s.log("immediate")
					raise()
				})
			}))
			testkit.Must(uvproc.OnSignal(s.Loop, syscall.SIGUSR2, func() {
				count++
				s.log("on", count)
				if count == 2 {
					alive.Stop()
				}
			}))
			raise()
			s.log("main")
		},
		"uncatchable-signal": func(s *script) {
			s.log(code(testkit.ErrorOf(uvproc.OnSignal(s.Loop, os.Kill, func() {}))))
		},
		"empty-stdin": func(s *script) {
			in := uvproc.Stdin(s.Loop)
			in.OnData(func([]byte) { s.log("data") })
			in.OnEnd(s.logs("end"))
			s.NextTick(s.logs("tick"))
			s.log("terminal", in.IsTerminal())
		},
	})
}

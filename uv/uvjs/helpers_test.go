package uvjs_test

import (
	"strings"
	"testing"

	"github.com/dop251/goja"
	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvjs"
	"github.com/go-libuv/libuv/uv/uvtest"
)

// A transcript collects what scripts print and what tests note, a line at a time.
type transcript struct{ lines []string }

func (s *transcript) Write(p []byte) (int, error) {
	s.note(strings.TrimSuffix(string(p), "\n"))
	return len(p), nil
}

func (s *transcript) note(line string) { s.lines = append(s.lines, line) }

func (s *transcript) String() string { return strings.Join(s.lines, "|") }

// newRuntime returns a runtime that prints to s, and in which log is console.log.
func (s *transcript) newRuntime(l *uv.Loop, opts ...uvjs.Option) *uvjs.Runtime {
	r := testkit.Must(uvjs.New(l, append([]uvjs.Option{uvjs.WithOutput(s, s)}, opts...)...))
	eval(r, `var log = console.log`)
	return r
}

func eval(r *uvjs.Runtime, source string) goja.Value {
	return testkit.Must(r.RunScript("test.js", source))
}

// inVirtualTime runs main on a loop whose timers take no real time, and returns the transcript.
func inVirtualTime(t *testing.T, main func(l *uv.Loop, out *transcript)) string {
	t.Helper()
	testkit.NoLeaks(t)
	var out transcript
	assert.NoError(t, uv.Run(func(l *uv.Loop) { main(l, &out) }, uvtest.VirtualTime()))
	return out.String()
}

// outcomeOf runs a script to its end, and returns what it printed and how it ended.
func outcomeOf(t *testing.T, source string, opts ...uvjs.Option) (printed string, err error) {
	t.Helper()
	printed = inVirtualTime(t, func(l *uv.Loop, out *transcript) {
		r := out.newRuntime(l, opts...)
		r.OnExit(func(result error) { err = result })
		r.Report(testkit.ErrorOf(r.RunScript("test.js", source)))
	})
	return printed, err
}

// scriptsPrint runs each script as a subtest, and expects it to end well.
func scriptsPrint(t *testing.T, cases map[string]struct{ source, want string }) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			printed, err := outcomeOf(t, c.source)
			assert.NoError(t, err)
			assert.Equal(t, c.want, printed)
		})
	}
}

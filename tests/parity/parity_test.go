package parity

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

// A script is what a program has in place of Node's globals.
type script struct {
	*uv.Loop
	dir    string // empty at first; process.argv[2] in JavaScript
	output strings.Builder
}

// log is console.log.
func (s *script) log(values ...any) { fmt.Fprintln(&s.output, values...) }

// logs returns a listener that logs.
func (s *script) logs(values ...any) func() { return func() { s.log(values...) } }

// code is an error's code property, or "none".
func code(err error) string {
	if errno, ok := errors.AsType[libuv.Errno](err); ok {
		return errno.Name()
	}
	if err != nil {
		return err.Error()
	}
	return "none"
}

// compare runs each program, and its twin testdata/MODULE/NAME.js. That ends with
// what both must print, as a Go example does: comments after "// Output:".
func compare(t *testing.T, module string, programs map[string]func(s *script)) {
	twins := testkit.Must(filepath.Glob(filepath.Join("testdata", module, "*.js")))
	assert.Len(t, twins, len(programs))
	for name, program := range programs {
		twin := filepath.Join("testdata", module, name+".js")
		_, recorded, found := strings.Cut(string(testkit.Must(os.ReadFile(twin))), "// Output:")
		require.True(t, found, twin)
		want := strings.ReplaceAll(recorded, "\n// ", "\n")[1:]

		t.Run(name+"/go", func(t *testing.T) {
			testkit.NoLeaks(t)
			s := &script{dir: t.TempDir()}
			require.NoError(t, uv.Run(func(l *uv.Loop) {
				s.Loop = l
				program(s)
			}))
			assert.Equal(t, want, s.output.String())
		})
		t.Run(name+"/node", func(t *testing.T) {
			if testing.Short() {
				t.Skip("runs no Go code")
			}
			node := exec.CommandContext(t.Context(), testkit.Node(t), twin, t.TempDir())
			output, err := node.CombinedOutput()
			require.NoError(t, err, "%s", output)
			assert.Equal(t, want, string(output))
		})
	}
}

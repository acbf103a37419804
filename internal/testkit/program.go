package testkit

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const programMarker = "GOUV_RUN_MAIN"

// Main is the TestMain of a main package: it lets [Program] run the real main, with no
// build of its own.
func Main(m *testing.M, main func()) {
	if os.Getenv(programMarker) == "" {
		m.Run()
		return
	}
	main()
}

// Program returns the command for the package under test, which must use [Main].
func Program(t testing.TB, args ...string) *exec.Cmd {
	program := exec.CommandContext(t.Context(), Executable(), args...)
	program.Env, program.Stderr = append(os.Environ(), programMarker+"=1"), os.Stderr
	return program
}

// StartServer starts a [Program], which is killed at the end of the test. It returns the
// last word of the first line that it prints, where servers put their address.
func StartServer(t testing.TB, args ...string) (program *exec.Cmd, address string) {
	t.Helper()
	program = Program(t, args...)
	output := bufio.NewReader(Must(program.StdoutPipe()))
	require.NoError(t, program.Start())
	t.Cleanup(func() { _ = program.Wait() })
	words := strings.Fields(Must(output.ReadString('\n')))
	return program, words[len(words)-1]
}

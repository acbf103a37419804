package testkit

import (
	"cmp"
	"errors"
	"flag"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const childMarker = "GOUV_ISOLATED_TEST"

// InChild reports whether the test is running in the process that [Child] made.
func InChild(t *testing.T) bool { return os.Getenv(childMarker) == t.Name() }

// Executable returns a program that runs these tests. Under an emulator that the system
// does not start by itself, that is a script, which GOUV_EXECUTABLE names.
func Executable() string { return cmp.Or(os.Getenv("GOUV_EXECUTABLE"), Must(os.Executable())) }

// Child returns a command that runs the current test again, in a new process.
func Child(t *testing.T, env ...string) *exec.Cmd {
	parts := strings.Split(t.Name(), "/")
	for i, part := range parts {
		parts[i] = "^" + regexp.QuoteMeta(part) + "$"
	}
	args := []string{"-test.v", "-test.run=" + strings.Join(parts, "/")}
	if deadline, ok := t.Deadline(); ok { // so that it is the child that reports a hang
		args = append(args, "-test.timeout="+(time.Until(deadline)*9/10).String())
	}
	flag.Visit(func(f *flag.Flag) {
		if f.Name == "test.gocoverdir" || f.Name == "test.short" || !strings.HasPrefix(f.Name, "test.") {
			args = append(args, "-"+f.Name+"="+f.Value.String())
		}
	})
	child := exec.CommandContext(t.Context(), Executable(), args...)
	child.Env = append(append(os.Environ(), env...), childMarker+"="+t.Name())
	return child
}

// Pass runs a [Child], and requires that its test passes.
func Pass(t *testing.T, child *exec.Cmd) {
	t.Helper()
	output, err := child.CombinedOutput()
	if !errors.Is(err, exec.ErrWaitDelay) { // which follows a clean exit
		require.NoError(t, err, "%s", output)
	}
	if skip := regexp.MustCompile(`(?s)\n(.*)--- SKIP`).FindSubmatch(output); skip != nil {
		t.Skipf("%s", skip[1])
	}
	require.Contains(t, string(output), "--- PASS: "+t.Name())
}

// Isolated is for a test that needs a process of its own. In the test's usual
// process it runs the test again in a new one, with env added, and returns
// false. In that new process it returns true.
func Isolated(t *testing.T, env ...string) (inside bool) {
	t.Helper()
	if !InChild(t) {
		Pass(t, Child(t, env...))
	}
	return InChild(t)
}

package testkit

import (
	"os"
	"os/exec"
	"testing"
)

// Curl returns a curl command that heeds no proxy or settings, and skips the test if
// there is no curl.
func Curl(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("needs curl")
	}
	curl := exec.CommandContext(t.Context(), "curl", append([]string{"-q", "--noproxy", "*", "--silent", "--show-error"}, args...)...)
	curl.Stderr = os.Stderr
	return curl
}

package testkit

import (
	"fmt"
	"os"
	"strings"
)

// Memory reads a field of the process's status, such as VmRSS, in bytes.
func Memory(field string) (bytes int) {
	_, rest, _ := strings.Cut(string(Must(os.ReadFile("/proc/self/status"))), field+":")
	Must(fmt.Sscan(rest, &bytes))
	return bytes << 10
}

package testkit

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
)

// Windows is whether the tests are built for Windows.
const Windows = runtime.GOOS == "windows"

// Musl reports whether the tests run with musl as their C library, as on Alpine.
func Musl() bool {
	mapped, _ := os.ReadFile("/proc/self/maps")
	return bytes.Contains(mapped, []byte("/ld-musl-")) || bytes.Contains(mapped, []byte("-linux-musl/libc.so"))
}

// SkipOnWindows skips a test there, for a reason.
func SkipOnWindows(t testing.TB, reason string) {
	t.Helper()
	if Windows {
		t.Skip("on Windows, ", reason)
	}
}

// SkipIfEmulated skips a test under "wine" or "qemu", for a reason. The scripts that run
// the tests there say so in GOUV_EMULATOR.
func SkipIfEmulated(t testing.TB, emulator, reason string) {
	t.Helper()
	if os.Getenv("GOUV_EMULATOR") == emulator {
		t.Skipf("under %s, %s", emulator, reason)
	}
}

// ByPlatform returns the value that is right for this system.
func ByPlatform[T any](unix, windows T) T {
	if Windows {
		return windows
	}
	return unix
}

var pipes atomic.Int64

// PipeName returns a new name for a Unix socket, or on Windows for a pipe.
func PipeName(t testing.TB) string {
	if Windows {
		return fmt.Sprintf(`\\.\pipe\go-libuv-test-%d-%d`, os.Getpid(), pipes.Add(1))
	}
	return filepath.Join(t.TempDir(), "socket")
}

// OrderDiffers reports whether libuv has another order here than a case recorded on Unix.
// On Windows it runs async handles in the order of their sends, and finishes a close from
// a close callback in the same turn.
func OrderDiffers(scenario string) bool {
	return Windows && slices.Contains([]string{
		"async-order-is-creation-order", "async-send-from-async", "close-from-close-waits", "close-order-is-reversed",
	}, scenario)
}

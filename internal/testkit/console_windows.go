package testkit

import (
	"os"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"
)

// Type presses a key on a console for each of text's characters.
func Type(t testing.TB, keyboard *os.File, text string) {
	t.Helper()
	type keyEvent struct {
		kind, down                  uint32
		repeats, key, scan, unicode uint16
		modifiers                   uint32
	}
	write := windows.NewLazySystemDLL("kernel32.dll").NewProc("WriteConsoleInputW")
	for _, c := range text {
		event, written := &keyEvent{kind: windows.KEY_EVENT, down: 1, repeats: 1, unicode: uint16(c)}, new(uint32)
		switch c {
		case '\r':
			event.key = windows.VK_RETURN
		case '\x03':
			event.key, event.modifiers = 'C', windows.LEFT_CTRL_PRESSED
		}
		ok, _, err := write.Call(keyboard.Fd(), uintptr(unsafe.Pointer(event)), 1, uintptr(unsafe.Pointer(written)))
		require.NotZero(t, ok, err)
	}
}

// InConsole is [Isolated] with a console of the test's own. Inside, it returns the two
// sides of that.
func InConsole(t *testing.T) (keyboard, screen *os.File, inside bool) {
	t.Helper()
	if !InChild(t) {
		child := Child(t)
		child.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
		child.WaitDelay = time.Second // under Wine, the output can stay open
		Pass(t, child)
		return nil, nil, false
	}
	keyboard, screen = Must(os.OpenFile("CONIN$", os.O_RDWR, 0)), Must(os.OpenFile("CONOUT$", os.O_RDWR, 0))
	t.Cleanup(func() { _, _ = keyboard.Close(), screen.Close() })
	return keyboard, screen, true
}

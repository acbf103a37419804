package handles

import "golang.org/x/sys/windows"

// Close wraps uv_close. The handle stops at once. onClose, which may be nil, runs in a
// close phase of the loop.
func (t *TTY) Close(onClose func()) error {
	// libuv closes the console's handle at once, when another thread may be about to wait
	// on it for a raw read. That wait would never end, and nor would the close. So the
	// handle is protected from libuv, and closed when libuv has finished with it.
	const protectFromClose = 2
	raw, err := t.Fileno()
	console := windows.Handle(raw)
	if err == nil {
		err = windows.SetHandleInformation(console, protectFromClose, protectFromClose)
	}
	if err != nil {
		return t.stream.Close(onClose)
	}
	defer func() { _ = windows.SetHandleInformation(console, protectFromClose, 0) }()
	return t.stream.Close(func() {
		_ = windows.CloseHandle(console)
		if onClose != nil {
			onClose()
		}
	})
}

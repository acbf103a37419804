//go:build unix

package uvio

import (
	"errors"

	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv/internal/module"
)

// maxSalvaged is more than a system holds for a socket by default.
const maxSalvaged = 8 << 20

// salvage takes what the system holds of a socket's input, without waiting.
func (d HandleDevice) salvage(into *backlog) {
	fd, err := d.Handle.Fileno()
	if err != nil {
		return
	}
	module.WithBuffer(func(buffer []byte) {
		for into.bytes < maxSalvaged {
			n, _, err := unix.Recvfrom(int(fd), buffer, unix.MSG_DONTWAIT)
			switch {
			case errors.Is(err, unix.EINTR):
			case err != nil || n == 0:
				return
			default:
				into.push(buffer[:n], true)
			}
		}
	})
}

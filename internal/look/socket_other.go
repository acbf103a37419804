//go:build unix && !linux && !darwin

package look

import (
	"errors"

	"golang.org/x/sys/unix"
)

const pollHangUp = unix.POLLHUP

func unsent(int) (int, error) { return 0, errors.ErrUnsupported }

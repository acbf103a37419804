package uvfs

import (
	"errors"
	"io/fs"

	"github.com/go-libuv/libuv"
)

// itself is the name in a subscription's events for the file or folder that it is on.
const itself = "."

// namesNothing reports whether err says that a name leads to no file just now.
func namesNothing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, libuv.ENOTDIR) || errors.Is(err, libuv.ELOOP)
}

// guards are the subscriptions that tell when a name may have come to mean another file.
type guards []*subscription

func (g guards) cancel() {
	for _, s := range g {
		s.cancel()
	}
}

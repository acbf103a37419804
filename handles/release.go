package handles

import "github.com/go-libuv/libuv"

// oldest is the minor version of the oldest libuv that is supported.
const oldest = 44

// within reports whether the running libuv is from 1.first to 1.last. It limits the
// work round a fault to the releases that have it.
func within(first, last int) bool {
	return libuv.Version().AtLeast(1, first) && !libuv.Version().AtLeast(1, last+1)
}

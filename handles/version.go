package handles

import "github.com/go-libuv/libuv"

// oldestMinor is the minor version of the oldest libuv that is supported.
const oldestMinor = 44

// libuvBetween reports whether the running libuv is from 1.first to 1.last. It limits a
// workaround to the releases that need it.
func libuvBetween(first, last int) bool {
	return libuv.Version().AtLeast(1, first) && !libuv.Version().AtLeast(1, last+1)
}

package uvfs

import "github.com/go-libuv/libuv/reqs"

// awaitsWriter is false, as Windows has no FIFOs.
func awaitsWriter(reqs.File) bool { return false }

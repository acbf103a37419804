package filejob

// #include "uv.h"
import "C"

import (
	"cmp"
)

// UsableMemory returns the machine's memory, or the process's limit if that is less.
func UsableMemory() uint64 {
	total := uint64(C.uv_get_total_memory())
	return min(total, cmp.Or(uint64(C.uv_get_constrained_memory()), total))
}

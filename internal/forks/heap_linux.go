package forks

import (
	"fmt"
	"os"
	"runtime/metrics"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Mappings that are further apart than this have nothing to do with each other.
const isolation = 1 << 30

type span struct{ start, end uint64 }

var heap struct {
	sync.Mutex
	span
	foundAt uint64 // the runtime's size then; it never unmaps its heap
}

// WithoutHeap calls fork, whose child may be given none of Go's heap. So the child must
// run only C, on C's memory. The fork then copies none of the heap's page tables, and no
// page of it has to fault when it is next written.
func WithoutHeap(fork func()) {
	sample := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	metrics.Read(sample)
	size := sample[0].Value.Uint64()
	heap.Lock()
	defer heap.Unlock()
	if size != heap.foundAt {
		maps, _ := os.ReadFile("/proc/self/maps")
		heap.span, heap.foundAt = heapIn(string(maps), uint64(uintptr(unsafe.Pointer(unsafe.SliceData(maps)))), size), size
	}
	syscall.ForkLock.RLock() // a child of os/exec does need the heap
	defer syscall.ForkLock.RUnlock()
	heap.advise(unix.MADV_DONTFORK)
	defer heap.advise(unix.MADV_DOFORK)
	fork()
}

// advise reports a hole in the span as an error, but still acts on the rest.
func (s span) advise(advice uintptr) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, uintptr(s.start), uintptr(s.end-s.start), advice)
}

// heapIn returns the group of mappings around an address in the heap. The runtime puts
// that far from all else where it can. If it could not, the span is empty.
func heapIn(maps string, inside, runtimeSize uint64) span {
	var group span
	foreign := false
	for line := range strings.Lines(maps) {
		var next span
		fields := strings.Fields(line)
		if _, err := fmt.Sscanf(line, "%x-%x", &next.start, &next.end); err != nil {
			return span{}
		}
		if group.end == 0 || next.start > group.end+isolation {
			if group.end > inside {
				break
			}
			group.start, foreign = next.start, false
		}
		const nameField = 5
		group.end, foreign = next.end, foreign || len(fields) > nameField && !strings.Contains(line, "[anon: Go: heap")
	}
	if foreign || inside < group.start || inside >= group.end || group.end-group.start > runtimeSize+isolation {
		return span{}
	}
	return group
}

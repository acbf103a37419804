package core

import (
	"slices"
	"sync"
	"sync/atomic"
)

// loops maps the id in a uv_loop_t's data field to its Loop. It is copied on
// write, so that a callback finds its loop without a lock.
var loops struct {
	sync.Mutex
	byID atomic.Pointer[[]*Loop]
}

func editLoops(edit func([]*Loop) []*Loop) {
	loops.Lock()
	defer loops.Unlock()
	var table []*Loop
	if old := loops.byID.Load(); old != nil {
		table = slices.Clone(*old)
	}
	table = edit(table)
	loops.byID.Store(&table)
}

func loopByID(id uintptr) *Loop { return (*loops.byID.Load())[id] }

// OpenLoops returns the number of loops that have not been closed. Anyone may
// call it.
func OpenLoops() (count int) {
	if table := loops.byID.Load(); table != nil {
		for _, l := range *table {
			if l != nil {
				count++
			}
		}
	}
	return count
}

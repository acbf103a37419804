// Package registry maps the integer id in a C object's data field to its Go
// side, so that C never holds a Go pointer.
package registry

import (
	"iter"
	"math/bits"
	"slices"
)

// An ID names one entry of a [Table]: a slot in the low bits and a serial
// number above them, which exposes an id that outlived its entry. It is never
// zero.
type ID uintptr

const (
	slotBits = 12 + bits.UintSize*5/16 // 32 of 64 bits, or 22 of 32
	slotMask = 1<<slotBits - 1

	// Storage for this many entries is never given back.
	minCapacity = 64
)

// A Table holds the entries of one loop. It has no lock. The zero value is
// empty and ready to use.
type Table[T any] struct {
	slots  []slot[T]
	free   []uint32 // may name slots that have since been trimmed
	serial ID
	len    int
}

type slot[T any] struct {
	id    ID
	value *T
}

// Add stores value and returns its id.
func (t *Table[T]) Add(value *T) ID {
	t.serial += 1 << slotBits
	if t.serial == 0 {
		t.serial = 1 << slotBits
	}
	index := t.freeSlot()
	id := t.serial | ID(index)
	t.slots[index] = slot[T]{id, value}
	t.len++
	return id
}

func (t *Table[T]) freeSlot() int {
	for len(t.free) > 0 {
		last := len(t.free) - 1
		index := int(t.free[last])
		t.free = t.free[:last]
		if index < len(t.slots) {
			return index
		}
	}
	t.slots = append(t.slots, slot[T]{})
	return len(t.slots) - 1
}

// Get returns the value that id names, or nil if id is stale.
func (t *Table[T]) Get(id ID) *T {
	if index := uint(id & slotMask); index < uint(len(t.slots)) && t.slots[index].id == id {
		return t.slots[index].value
	}
	return nil
}

// Remove forgets id. A stale id is ignored.
func (t *Table[T]) Remove(id ID) {
	if t.Get(id) == nil {
		return
	}
	t.slots[id&slotMask] = slot[T]{}
	t.free = append(t.free, uint32(id&slotMask))
	t.len--
	t.trim()
}

// trim gives memory back after a burst.
func (t *Table[T]) trim() {
	end := len(t.slots)
	for end > 0 && t.slots[end-1].id == 0 {
		end--
	}
	t.slots = t.slots[:end]
	if cap(t.slots) > minCapacity && end < cap(t.slots)/4 {
		t.slots = append(make([]slot[T], 0, 2*end), t.slots...)
		trimmed := func(index uint32) bool { return int(index) >= end }
		t.free = append([]uint32(nil), slices.DeleteFunc(t.free, trimmed)...)
	}
}

// Len returns the number of entries.
func (t *Table[T]) Len() int { return t.len }

// All yields the entries. The table may change meanwhile: a removed entry is
// not yielded, and an added one may be.
func (t *Table[T]) All() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for i := 0; i < len(t.slots); i++ {
			if value := t.slots[i].value; value != nil && !yield(value) {
				return
			}
		}
	}
}

package core

import "container/list"

// cleanups is what the modules must do as a loop ends, whatever users' exit hooks did.
type cleanups struct{ list.List }

// AddCleanup has the host call fn as the loop ends, unless cancel is called first.
func (l *Loop) AddCleanup(fn func()) (cancel func()) {
	all := Shared[cleanups](l)
	added := all.PushBack(fn)
	return func() { all.Remove(added) }
}

// NextCleanup removes and returns the oldest, or nil.
func (l *Loop) NextCleanup() func() {
	all := Shared[cleanups](l)
	if all.Len() == 0 {
		return nil
	}
	return all.Remove(all.Front()).(func())
}

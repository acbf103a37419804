package look

import "github.com/go-libuv/libuv/handles"

// Readable is always true: here only the loop's poll can tell.
func Readable(handles.Stream) bool { return true }

// HungUp is always false: here only a read can tell.
func HungUp(handles.Stream) bool { return false }

// Unsent is always zero: the system does not say.
func Unsent(handles.Stream) int { return 0 }

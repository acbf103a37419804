// Package portable is what package eventloop needs of uvjs: a runtime and timers that
// move from one loop to the next.
package portable

import (
	"github.com/dop251/goja"

	"github.com/go-libuv/libuv/uv"
)

// A Link joins a runtime to its owner. A runtime that has one survives the end of its
// loop, and errors that its script does not catch.
type Link struct {
	// The owner sets these.

	// Uncaught takes an error that would otherwise end the runtime.
	Uncaught func(error)
	// ClearOther takes a value that the script gave to clearTimeout, and that is not one
	// of the script's timers.
	ClearOther func(goja.Value)

	// The runtime sets these.

	// Attach puts the runtime on another loop, once the last one has ended.
	Attach func(*uv.Loop)
	// Pending counts the script's timers and immediates.
	Pending func() int
	// ClearTimers clears them.
	ClearTimers func()
}

// Option returns the uvjs.Option that gives a runtime its link. It is generic so that it
// need not name the configuration, which package uvjs hides.
func Option[O ~func(C), C interface{ SetLink(*Link) }](link *Link) O {
	return func(config C) { config.SetLink(link) }
}

package reqs

// #include "uv.h"
import "C"

import (
	"errors"
	"sync"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
)

var errInUse = errors.New("another request is using it")

// A resource is an open file or directory. It cannot be closed under a request,
// which could then reach freed memory or someone else's descriptor.
type resource struct {
	name string

	mu    sync.Mutex
	open  bool
	users int
}

// A use is one operation's claim on a resource. The zero use claims nothing.
type use struct {
	*resource
	exclusive bool
	closes    bool
}

func (u use) begin(op string) error {
	if u.resource == nil {
		return nil
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	switch {
	case !u.open:
		return &libuv.Error{Op: op, Path: u.name, Code: libuv.EBADF, Cause: uverr.ErrClosed}
	case u.users > 0 && (u.exclusive || u.closes):
		return &libuv.Error{Op: op, Path: u.name, Code: libuv.EBUSY, Cause: errInUse}
	}
	u.users++
	u.open = !u.closes
	return nil
}

// end gives up the claim. A close that never happened leaves the resource open.
func (u use) end(happened bool) {
	if u.resource == nil {
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.users--
	u.open = !u.closes || !happened
}

// using returns an operation on a resource.
func using(op string, u use, fn func(call) C.int) operation {
	if u.resource == nil {
		return operation{op: op, refusal: uverr.Refuse(op, uverr.ErrZeroValue)}
	}
	o := onPath(op, u.name, fn)
	o.uses[0] = u
	return o
}

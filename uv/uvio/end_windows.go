package uvio

import (
	"io"

	"github.com/go-libuv/libuv/handles"
)

// endOf trusts libuv, which here takes nothing but an empty read for the end.
func endOf(handles.Stream) error { return io.EOF }

package inet

import (
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/uv"
)

// Windows has no limit on a process's sockets.
func warnNearLimit(*uv.Loop, handles.Stream) {}

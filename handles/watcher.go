package handles

// #include "uv.h"
import "C"

import (
	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
)

// startWatcher starts an idle, prepare or check handle. As in libuv, one that
// is active keeps its callback.
func (h *handle) startWatcher(op string, callback func(), start func() C.int) error {
	missing := false
	err := h.do(op, func() C.int {
		if C.uv_is_active(h.native()) != 0 {
			return 0
		}
		if callback == nil {
			missing = true
			return 0
		}
		h.callback = callback
		return start()
	})
	if missing {
		return uverr.Refuse(op, libuv.ErrNilCallback)
	}
	return err
}

package uv

// Loop gives a module the loop behind core.CurrentHost.
func (h *host) Loop() *Loop { return (*Loop)(h) }

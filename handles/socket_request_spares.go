package handles

// spareRequests are a loop's finished requests, with their C memory. Using one again saves a
// small write a call into C, and most of its garbage.
type spareRequests []*socketRequest

const maxSpareRequests = 128

func (s *spareRequests) take() *socketRequest {
	last := len(*s) - 1
	if last < 0 {
		return &socketRequest{spares: s}
	}
	r := (*s)[last]
	(*s)[last], *s = nil, (*s)[:last]
	return r
}

func (s *spareRequests) LoopClosed() {
	for _, r := range *s {
		r.Free()
	}
	*s = nil
}

func (r *socketRequest) Recycle() (kept bool) {
	if len(*r.spares) == maxSpareRequests {
		return false
	}
	r.Reset()
	r.socketRequestUse = socketRequestUse{}
	*r.spares = append(*r.spares, r)
	return true
}

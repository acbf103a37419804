package core

// CurrentHost returns the host of the loop whose callback or task is the caller, or nil. It
// asks every loop, so it is for calls that have no other way to know.
func CurrentHost() Host {
	if table := loops.byID.Load(); table != nil {
		for _, l := range *table {
			if l != nil && l.Owned() && l.host != nil {
				return l.host
			}
		}
	}
	return nil
}

package uvio

// failWrite closes the stream after a write's error. A peer often says why before it hangs
// up, and a Reader must get that, though the loop has not polled since it came.
func (s *Stream) failWrite(err error) {
	device, ok := s.device.(interface{ salvage(*backlog) })
	if ok && s.more != nil && s.more.blocking != nil && !s.is(atEOF|closing|lingering) {
		device.salvage(&s.more.unread)
	}
	s.destroy(err)
}

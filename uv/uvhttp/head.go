package uvhttp

import (
	"bufio"
	"errors"
)

// ErrHeaderTooLarge says that a message's first line and headers are past their limit.
var ErrHeaderTooLarge = errors.New("uvhttp: the headers are too large")

// A headRecorder sits under a [bufio.Reader] while package http parses the head of a
// message. It limits that, and keeps the bytes and the error that the parser hides.
type headRecorder struct {
	active bool
	limit  int
	bytes  []byte
	err    error
}

func (h *headRecorder) begin(reader *bufio.Reader, limit int) {
	buffered, _ := reader.Peek(reader.Buffered())
	h.active, h.limit, h.err, h.bytes = true, limit, nil, h.bytes[:0]
	h.bytes = append(h.bytes, buffered...)
}

// admit cuts a read down to what the limit leaves.
func (h *headRecorder) admit(p []byte) ([]byte, error) {
	room := h.limit - len(h.bytes)
	switch {
	case !h.active:
		return p, nil
	case room <= 0:
		h.err = ErrHeaderTooLarge
		return nil, h.err
	}
	return p[:min(len(p), room)], nil
}

func (h *headRecorder) record(p []byte, err error) {
	if h.active {
		h.bytes, h.err = append(h.bytes, p...), err
	}
}

// end returns why the input stopped short, if it did.
func (h *headRecorder) end(reader *bufio.Reader) error {
	h.active = false
	h.bytes = h.bytes[:len(h.bytes)-reader.Buffered()]
	if len(h.bytes) > h.limit {
		return ErrHeaderTooLarge
	}
	return h.err
}

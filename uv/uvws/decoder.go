package uvws

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
	"unicode/utf8"

	"github.com/gobwas/ws"
)

// maxEmptyFragments ends a message that would never reach the limit in bytes.
const maxEmptyFragments = 1 << 20

// A decoder turns the peer's bytes, however they are split, into whole messages and
// control frames.
type decoder struct {
	state ws.State // our side, and whether a fragmented message is under way
	limit int      // of a message, in bytes

	partialHeader, scratch [ws.MaxHeaderSize]byte
	partialHeaderBytes     int
	headerReader           bytes.Reader

	header   ws.Header // of the frame under way, if inFrame
	inFrame  bool
	received int // bytes of its payload

	control        []byte
	message        []byte
	kind           ws.OpCode // of message: text or binary
	validated      int       // bytes of message that are known to be UTF-8
	emptyFragments int
}

// A connection has a decoder only while a message or a frame is under way.
var decoders = sync.Pool{New: func() any { return new(decoder) }}

func newDecoder(side ws.State, limit int) *decoder {
	d := decoders.Get().(*decoder)
	d.state, d.limit = side, limit
	return d
}

// isIdle reports whether the decoder is as good as a new one.
func (d *decoder) isIdle() bool {
	return d.partialHeaderBytes == 0 && !d.inFrame && !d.state.Fragmented()
}

// An item is a whole message, or a control frame. Its receiver owns payload.
type item struct {
	kind    ws.OpCode
	payload []byte
}

// incomplete is the kind of item that says that more bytes are needed.
const incomplete = ws.OpContinuation

// next consumes p up to the end of one frame, and neither keeps nor changes it. After an
// error, the decoder must not be used again.
func (d *decoder) next(p []byte) (_ item, rest []byte, err error) {
	if !d.inFrame {
		p, err = d.readHeader(p)
		if err != nil || !d.inFrame {
			return item{}, nil, err
		}
	}
	n := min(len(p), int(d.header.Length)-d.received)
	if d.header.OpCode.IsControl() {
		return d.readControl(p[:n]), p[n:], nil
	}
	message, err := d.readData(p[:n])
	return message, p[n:], err
}

func (d *decoder) readHeader(p []byte) (rest []byte, err error) {
	copied := copy(d.partialHeader[d.partialHeaderBytes:], p)
	d.partialHeaderBytes += copied
	d.headerReader.Reset(d.partialHeader[:d.partialHeaderBytes])
	d.header, err = ws.ReadHeaderBuffer(&d.headerReader, d.scratch[:])
	if err == nil {
		err = ws.CheckHeader(d.header, d.state)
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrProtocol, err)
	}
	d.partialHeaderBytes, d.received, d.inFrame = 0, 0, true
	if d.header.OpCode.IsData() {
		err = d.beginFragment()
	}
	return p[copied-d.headerReader.Len():], err
}

// beginFragment applies the limits to a data frame, before any of its payload is read.
func (d *decoder) beginFragment() error {
	if d.header.OpCode != ws.OpContinuation {
		d.kind, d.validated, d.emptyFragments = d.header.OpCode, 0, 0
		d.state = d.state.Set(ws.StateFragmented)
	}
	if d.header.Length == 0 {
		d.emptyFragments++
	}
	switch {
	case d.header.Length > int64(d.limit-len(d.message)):
		return fmt.Errorf("%w: Config.MaxMessageBytes is %d", ErrTooLarge, d.limit)
	case d.emptyFragments > maxEmptyFragments:
		return fmt.Errorf("%w: it has over %d empty fragments", ErrTooLarge, maxEmptyFragments)
	}
	return nil
}

func (d *decoder) readControl(p []byte) (frame item) {
	d.control = d.appendPayload(d.control, p)
	if !d.inFrame {
		frame, d.control = item{d.header.OpCode, d.control}, nil
	}
	return frame
}

func (d *decoder) readData(p []byte) (message item, err error) {
	d.reserve(len(p))
	d.message = d.appendPayload(d.message, p)
	whole := d.header.Fin && !d.inFrame
	if d.kind == ws.OpText {
		if err := d.validateText(whole); err != nil {
			return item{}, err
		}
	}
	if whole {
		message, d.message = item{d.kind, d.message}, nil
		d.state = d.state.Clear(ws.StateFragmented)
	}
	return message, nil
}

// reserve makes room for n more bytes of a message that comes in pieces. It doubles what
// has arrived, so that a length which is only claimed costs no memory.
func (d *decoder) reserve(n int) {
	needed, most := len(d.message)+n, d.limit
	if d.header.Fin {
		most = len(d.message) + int(d.header.Length) - d.received
	}
	if needed > cap(d.message) && n < most {
		d.message = append(make([]byte, 0, needed+min(needed, most-needed)), d.message...)
	}
}

// appendPayload unmasks the next bytes of the frame onto to.
func (d *decoder) appendPayload(to, p []byte) []byte {
	to = append(to, p...)
	if d.header.Masked {
		ws.Cipher(to[len(to)-len(p):], d.header.Mask, d.received)
	}
	d.received += len(p)
	d.inFrame = d.received < int(d.header.Length)
	return to
}

// validateText checks what is new of the message. Unless that is whole, its last character
// may still be incomplete.
func (d *decoder) validateText(whole bool) error {
	text := d.message[d.validated:]
	for start := len(text) - 1; !whole && start >= 0 && start > len(text)-utf8.UTFMax; start-- {
		if !utf8.FullRune(text[start:]) {
			text = text[:start]
			break
		}
	}
	d.validated += len(text)
	if !utf8.Valid(text) {
		return fmt.Errorf("the peer's message: %w", ErrNotUTF8)
	}
	return nil
}

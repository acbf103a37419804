package uvexec

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/go-libuv/libuv/uv/uvio"
)

type block [64 << 10]byte

var blockPool = sync.Pool{New: func() any { return new(block) }}

// A capture holds output in blocks until its length is known.
type capture struct {
	blocks []*block
	room   []byte // the rest of the last block
	length int
}

// capture collects up to limit bytes of stream, which may be nil.
func (c *Child) capture(stream uvio.Readable, limit int) *capture {
	captured := new(capture)
	if stream != nil {
		stream.OnDataBorrowed(func(p []byte) {
			room := limit - captured.length
			captured.add(p[:min(len(p), room)])
			if len(p) > room {
				c.stop(fmt.Errorf("%w, %d bytes", ErrOutputLimit, limit))
				stream.Close()
			}
		})
	}
	return captured
}

func (c *capture) add(p []byte) {
	for len(p) > 0 {
		if len(c.room) == 0 {
			next := blockPool.Get().(*block)
			c.blocks, c.room = append(c.blocks, next), next[:]
		}
		n := copy(c.room, p)
		c.length, c.room, p = c.length+n, c.room[n:], p[n:]
	}
}

// take returns the output, and frees the blocks. It copies through a buffer's method, since
// in a bare loop of copies the collector would find no place to stop the goroutine.
func (c *capture) take() []byte {
	whole := bytes.NewBuffer(make([]byte, 0, c.length))
	for _, b := range c.blocks {
		whole.Write(b[:min(len(b), c.length-whole.Len())])
		blockPool.Put(b)
	}
	*c = capture{}
	return whole.Bytes()
}

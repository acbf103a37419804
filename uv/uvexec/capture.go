package uvexec

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/go-libuv/libuv/uv/uvio"
)

const blockSize = 64 << 10

type block [blockSize]byte

var blocks = sync.Pool{New: func() any { return new(block) }}

// A capture holds output in reused blocks until its length is known.
type capture struct {
	blocks []*block
	length int
}

// capture collects up to limit bytes of stream, which may be nil.
func (c *Child) capture(stream uvio.Readable, limit int) *capture {
	captured := new(capture)
	if stream != nil {
		stream.OnDataBorrowed(func(p []byte) {
			room := limit - captured.length
			if captured.add(p[:min(len(p), room)]); len(p) > room {
				c.stop(fmt.Errorf("%w, %d bytes", ErrOutputLimit, limit))
				stream.Close()
			}
		})
	}
	return captured
}

func (c *capture) add(p []byte) {
	for len(p) > 0 {
		if c.length%blockSize == 0 {
			c.blocks = append(c.blocks, blocks.Get().(*block))
		}
		n := copy(c.blocks[len(c.blocks)-1][c.length%blockSize:], p)
		c.length, p = c.length+n, p[n:]
	}
}

// take makes a call for each block. In a bare loop of copies the collector would find no
// place to stop the goroutine, and spin.
func (c *capture) take() []byte {
	whole := bytes.NewBuffer(make([]byte, 0, c.length))
	for _, b := range c.blocks {
		whole.Write(b[:min(blockSize, c.length-whole.Len())])
		blocks.Put(b)
	}
	*c = capture{}
	return whole.Bytes()
}

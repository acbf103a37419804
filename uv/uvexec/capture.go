package uvexec

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
)

const pooledSize, mappedSize = 64 << 10, 8 << 20

// Past mostPooled bytes, blocks are mapped. Each then goes back to the system as it is
// copied to the result, so that a large output is never in memory twice.
var mostPooled = 128 << 20 // a test lowers it

var pool = sync.Pool{New: func() any { return new([pooledSize]byte) }}

// A capture holds output in blocks until its length is known.
type capture struct {
	loop   *uv.Loop
	blocks [][]byte
	room   []byte // the rest of the last block
	length int
	forget func() // the loop's duty to free mapped blocks; nil if it has none
}

// capture collects up to limit bytes of stream, which may be nil.
func (c *Child) capture(stream uvio.Readable, limit int) *capture {
	captured := &capture{loop: c.loop}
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
		if len(c.room) == 0 {
			c.room = c.newBlock()
			c.blocks = append(c.blocks, c.room)
		}
		n := copy(c.room, p)
		c.length, c.room, p = c.length+n, c.room[n:], p[n:]
	}
}

func (c *capture) newBlock() []byte {
	if c.length >= mostPooled {
		if c.forget == nil {
			c.forget = module.AtExit(c.loop, func() { c.empty(func([]byte) {}) })
		}
		if block, err := mapBlock(); err == nil {
			return block
		}
	}
	return pool.Get().(*[pooledSize]byte)[:]
}

// empty frees each block, once use has had its content.
func (c *capture) empty(use func([]byte)) {
	for _, block := range c.blocks {
		content := block[:min(len(block), c.length)]
		use(content)
		if c.length -= len(content); len(block) == pooledSize {
			pool.Put((*[pooledSize]byte)(block))
		} else {
			unmapBlock(block)
		}
	}
	c.blocks, c.room = nil, nil
}

// take makes a call for each block. In a bare loop of copies the collector would find no
// place to stop the goroutine, and spin.
func (c *capture) take() []byte {
	if c.forget != nil {
		c.forget()
	}
	whole := bytes.NewBuffer(make([]byte, 0, c.length))
	c.empty(func(content []byte) { whole.Write(content) })
	return whole.Bytes()
}

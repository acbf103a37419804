package uvio

import (
	"math/bits"
	"sync"
)

// A backlog is a queue of copied bytes, in chunks that go back to a pool.
type backlog struct {
	first, last *chunk
	bytes       int
	memory      int // the chunks' capacity, which is far above bytes if they are many and small
}

type chunk struct {
	buffer []byte
	start  int
	next   *chunk
}

// Chunks have every power of two between these as a size.
const smallestChunkBits, largestChunkBits = 8, 16

var chunkPools [largestChunkBits + 1]sync.Pool

func newChunk(size int) *chunk {
	class := min(max(bits.Len(uint(size-1)), smallestChunkBits), largestChunkBits)
	if c, ok := chunkPools[class].Get().(*chunk); ok {
		return c
	}
	return &chunk{buffer: make([]byte, 0, 1<<class)}
}

func (c *chunk) bytes() []byte { return c.buffer[c.start:len(c.buffer):len(c.buffer)] }

func (c *chunk) release() {
	*c = chunk{buffer: c.buffer[:0]}
	chunkPools[bits.Len(uint(cap(c.buffer)-1))].Put(c)
}

// push copies p. With merge it fills the last chunk first, and chunks grow with the
// queue, so that many small writes become few system calls.
func (b *backlog) push(p []byte, merge bool) {
	for len(p) > 0 {
		if !merge {
			b.extend(len(p))
		} else if b.last == nil || len(b.last.buffer) == cap(b.last.buffer) {
			b.extend(b.bytes + len(p))
		}
		c := b.last
		n := min(len(p), cap(c.buffer)-len(c.buffer))
		c.buffer, p = append(c.buffer, p[:n]...), p[n:]
		b.bytes += n
	}
}

func (b *backlog) extend(size int) {
	c := newChunk(size)
	if b.last == nil {
		b.first = c
	} else {
		b.last.next = c
	}
	b.last = c
	b.memory += cap(c.buffer)
}

func (b *backlog) front() []byte { return b.first.bytes() }

// discard drops n bytes of the front chunk.
func (b *backlog) discard(n int) {
	b.first.start += n
	b.bytes -= n
	if len(b.front()) == 0 {
		b.pop().release()
	}
}

// pop returns the front chunk, which the caller releases.
func (b *backlog) pop() *chunk {
	c := b.first
	b.first = c.next
	if b.first == nil {
		b.last = nil
	}
	b.bytes -= len(c.bytes())
	b.memory -= cap(c.buffer)
	return c
}

func (b *backlog) read(p []byte) (total int) {
	for total < len(p) && b.bytes > 0 {
		n := copy(p[total:], b.front())
		b.discard(n)
		total += n
	}
	return total
}

func (b *backlog) clear() {
	for b.first != nil {
		b.pop().release()
	}
}

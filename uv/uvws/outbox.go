package uvws

import (
	"math/bits"
	"sync"

	"github.com/gobwas/ws"

	"github.com/go-libuv/libuv/uv"
)

// An outbox lists the connections of a loop that have sent frames in this turn, and
// writes each one's batch in the check phase.
type outbox struct {
	loop    *uv.Loop
	conns   []*Conn
	memory  int // of their batches
	onCheck func()
	header  [ws.MaxHeaderSize]byte // scratch space for package ws
}

// maxOutboxMemory is where a large broadcast is written without waiting for the check phase.
const maxOutboxMemory = 16 << 20

func outboxOf(l *uv.Loop) *outbox {
	o := uv.Shared[outbox](l)
	if o.loop == nil {
		o.loop, o.onCheck = l, o.endTurn
		l.AddCleanup(o.flush)
	}
	return o
}

// add lists a connection, at its first frame of the turn.
func (o *outbox) add(c *Conn) {
	if len(o.conns) == 0 {
		o.loop.SetImmediate(o.onCheck)
	}
	o.conns = append(o.conns, c)
}

// flushIfNeeded writes the batches now if they are large, or if no check phase will come.
func (o *outbox) flushIfNeeded() {
	if o.memory > maxOutboxMemory || o.loop.Stopped() {
		o.flush()
	}
}

func (o *outbox) flush() {
	for _, c := range o.conns {
		c.flush()
	}
}

func (o *outbox) endTurn() {
	for _, c := range o.conns {
		c.endTurn()
	}
	clear(o.conns)
	o.conns = o.conns[:0]
}

// A batch is frames that will leave in one write. Its capacity is a power of two.
type batch struct{ bytes []byte }

const (
	smallestBatchBits, largestBatchBits = 8, 16
	maxBatchBytes                       = 1 << largestBatchBits
)

var batchPools [largestBatchBits + 1]sync.Pool

func poolIndex(size int) int { return max(bits.Len(uint(size-1)), smallestBatchBits) }

// Write lets package ws append a header.
func (b *batch) Write(p []byte) (int, error) {
	b.bytes = append(b.bytes, p...)
	return len(p), nil
}

func (b *batch) len() int {
	if b == nil {
		return 0
	}
	return len(b.bytes)
}

// grow returns a batch with the bytes of old, which may be nil, and room for n more, up to
// the size of the largest.
func (o *outbox) grow(old *batch, n int) *batch {
	size := min(old.len()+n, maxBatchBytes)
	if old != nil && size <= cap(old.bytes) {
		return old
	}
	index := poolIndex(size)
	b, ok := batchPools[index].Get().(*batch)
	if !ok {
		b = &batch{bytes: make([]byte, 0, 1<<index)}
	}
	o.memory += cap(b.bytes)
	if old != nil {
		b.bytes = append(b.bytes, old.bytes...)
		o.release(old)
	}
	return b
}

func (o *outbox) release(b *batch) {
	o.memory -= cap(b.bytes)
	b.bytes = b.bytes[:0]
	batchPools[poolIndex(cap(b.bytes))].Put(b)
}

package uv

// Most of what a long chain of Then costs is the allocator's and the collector's,
// so its promises are packed in blocks. A block is freed only as a whole, which
// is why a chain of ordinary length gets none.
const (
	longChain   = 128
	blockLength = 125 // of the usual 24 bytes, these fill the 3 KiB size class
)

// A chain is the run of promises of one type, each derived from the one before,
// that the current callback is building.
type chain struct {
	tail   *promise
	length int
	block  job // a *chainBlock of that type, nil until the chain is long
}

// A chainBlock is a stretch of a chain. It is the first reaction of each step's
// predecessor, and as the steps run in order it needs no pointers between them.
type chainBlock[T, U any, H handler[T, U]] struct {
	record     record
	source     *Promise[T] // of the next step to run
	used, done int
	steps      [blockLength]struct {
		result  Promise[U]
		handler H
	}
}

// extendChain derives a promise from source if that continues a long chain, and
// otherwise returns nil.
func extendChain[T, U any, H handler[T, U]](c *chain, source *Promise[T], h H) *Promise[U] {
	block, sameType := c.block.(*chainBlock[T, U, H])
	if !sameType || c.tail != &source.promise || source.state() != pending || source.record.link != nil {
		c.block, c.length = (*chainBlock[T, U, H])(nil), 0
	}
	c.length++
	if c.length <= longChain {
		return nil
	}
	l := source.loop()
	if block == nil || block.used == blockLength {
		block = &chainBlock[T, U, H]{source: source}
		block.record, c.block = record{loop: l, link: block, shared: true}, block
	}
	source.record = &block.record
	step := &block.steps[block.used]
	block.used++
	step.result.record, step.handler = &l.pendingRecord, h
	return &step.result
}

func (b *chainBlock[T, U, H]) run() {
	source, step := b.source, &b.steps[b.done]
	b.done++
	b.source = any(&step.result).(*Promise[T]) // in a chain, T is U
	apply(&step.handler, source, &step.result)
}

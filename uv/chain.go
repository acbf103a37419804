package uv

// A chain is the run of promises of one type, each derived from the one before,
// that the current callback is building. Most of what a long one costs is the
// allocator and the collector, so its promises are allocated in blocks.
//
// The promises of a block are freed together. Keeping blocks to long chains
// bounds what a promise can hold on to: its nearest neighbours.
type chain struct {
	tail   *promise
	length uint
	block  any // a *[blockLength]T, nil while the chain is short
}

const (
	blockLength = 36 // of the usual 56 bytes, these just fit the 2 KiB size class
	longChain   = 2 * blockLength
)

// nextLink returns zeroed memory for a promise that derives from source.
func nextLink[T any](c *chain, source *promise) *T {
	block, sameType := c.block.(*[blockLength]T)
	if !sameType || source != c.tail {
		c.block, c.length = (*[blockLength]T)(nil), 0
	}
	index := c.length % blockLength
	if c.length++; c.length <= longChain {
		return new(T)
	}
	if index == 0 {
		block = new([blockLength]T)
		c.block = block
	}
	return &block[index]
}

func (c *chain) forget() {
	if c.tail != nil {
		*c = chain{}
	}
}

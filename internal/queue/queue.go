// Package queue has the FIFOs behind ticks, microtasks, posts, tasks and locks.
package queue

const chunkSize = 255 // with the link, a chunk fills an allocator size class

// A Queue is a chain of fixed-size chunks: it never copies, allocates nothing
// in a steady state, and shrinks as it drains. The zero value is empty.
type Queue[T any] struct {
	head, tail *chunk[T]
	spare      *chunk[T]
	unread     uint8 // slots of head not yet popped, written or not
	unwritten  uint8 // slots of tail not yet pushed
	len        int
}

// A chunk is used from its last slot to its first, so that the zero Queue
// looks like one whose chunks are used up.
type chunk[T any] struct {
	items [chunkSize]T
	next  *chunk[T]
}

// Len returns the number of items.
func (q *Queue[T]) Len() int { return q.len }

// Push adds item at the back.
func (q *Queue[T]) Push(item T) {
	if q.unwritten == 0 {
		q.extend()
	}
	q.unwritten--
	q.tail.items[q.unwritten] = item
	q.len++
}

// Pop removes and returns the item at the front. The queue must not be empty.
func (q *Queue[T]) Pop() T {
	if q.unread == 0 {
		q.advance()
	}
	q.unread--
	q.len--
	var zero T
	slot := &q.head.items[q.unread]
	item := *slot
	*slot = zero
	return item
}

// Peek returns the item at the front. The queue must not be empty.
func (q *Queue[T]) Peek() T {
	if q.unread == 0 {
		q.advance()
	}
	return q.head.items[q.unread-1]
}

func (q *Queue[T]) extend() {
	next := q.spare
	if next == nil {
		next = new(chunk[T])
	}
	if q.tail == nil {
		q.head, q.unread = next, chunkSize
	} else {
		q.tail.next = next
	}
	q.tail, q.spare, q.unwritten = next, nil, chunkSize
}

func (q *Queue[T]) advance() {
	q.spare, q.head, q.unread = q.head, q.head.next, chunkSize
	q.spare.next = nil
}

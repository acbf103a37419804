package queue

// A List is a FIFO that an item can leave early. Unlike [container/list], it
// lets its caller supply the elements, and so allocates nothing. The zero value
// is empty.
type List[T any] struct{ first, last *Element[T] }

// An Element is a value's place in at most one [List].
type Element[T any] struct {
	Value      T
	prev, next *Element[T]
}

// First returns the oldest element, or nil.
func (l *List[T]) First() *Element[T] { return l.first }

// Last returns the newest element, or nil.
func (l *List[T]) Last() *Element[T] { return l.last }

// Prev returns the next older element, or nil.
func (e *Element[T]) Prev() *Element[T] { return e.prev }

// Next returns the next newer element, or nil.
func (e *Element[T]) Next() *Element[T] { return e.next }

// Push adds e at the back.
func (l *List[T]) Push(e *Element[T]) {
	e.prev = l.last
	if e.prev != nil {
		e.prev.next = e
	} else {
		l.first = e
	}
	l.last = e
}

// Remove takes out e, which must be in the list.
func (l *List[T]) Remove(e *Element[T]) {
	if e.prev != nil {
		e.prev.next = e.next
	} else {
		l.first = e.next
	}
	if e.next != nil {
		e.next.prev = e.prev
	} else {
		l.last = e.prev
	}
	e.prev, e.next = nil, nil
}

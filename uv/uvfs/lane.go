package uvfs

import "container/list"

// A lane starts a file's operations in the order that they came.
type lane struct {
	waiting  list.List // of turn
	running  int
	company  company // of those running
	starting bool
}

// company says whether an operation may run beside others of its sort.
type company bool

const alone, together company = false, true

type turn struct {
	company company
	start   func()
}

func (q *lane) join(t turn) {
	q.waiting.PushBack(t)
	q.advance()
}

func (q *lane) leave() {
	q.running--
	q.advance()
}

func (q *lane) advance() {
	if q.starting {
		return // an operation has failed to start, and the loop below goes on
	}
	q.starting = true
	for front := q.waiting.Front(); front != nil; front = q.waiting.Front() {
		next := front.Value.(turn)
		if q.running > 0 && (q.company == alone || next.company == alone) {
			break
		}
		q.waiting.Remove(front)
		q.running, q.company = q.running+1, next.company
		next.start()
	}
	q.starting = false
}

// enqueue calls start in its turn, and then done from a later callback. Unless
// start fails, it must call its argument once.
func enqueue[T any](f *File, q *lane, c company, op string, done func(T, error), start func(func(T, error)) error) {
	if f.closing {
		fail(f, op, errClosed, done)
		return
	}
	leave := func() {
		f.pending--
		q.leave()
		f.closeIfIdle()
	}
	f.pending++
	q.join(turn{c, func() {
		err := errClosed
		if !f.aborted {
			err = start(func(v T, err error) {
				leave()
				done(v, pathError(op, f.name, err))
			})
		}
		if err != nil {
			fail(f, op, err, done)
			leave()
		}
	}})
}

func fail[T any](f *File, op string, err error, done func(T, error)) {
	var none T
	f.loop.NextTick(func() { done(none, pathError(op, f.name, err)) })
}

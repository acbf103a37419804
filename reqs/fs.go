package reqs

// #include "uv.h"
import "C"

import (
	"cmp"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
)

// FS is a uv_fs_t: a file operation on libuv's thread pool.
type FS struct{ request }

// A Query is a file operation with a result. It can be started or run any
// number of times.
type Query[T any] struct {
	operation
	result func(req *C.uv_fs_t, path string) T
}

// An Action is a file operation with no result but its error.
type Action struct{ operation }

// An operation is the part of a query that does not depend on its type.
type operation struct {
	op      string
	payload native.Payload
	refusal error
	uses    [2]use
	route   route
	call    func(call) C.int
	// cleanUp, if there is one, follows the result whatever the status.
	cleanUp func(*C.uv_fs_t)
}

// A call is the arguments that every uv_fs function has.
type call struct {
	loop          *C.uv_loop_t
	req           *C.uv_fs_t
	cb            C.uv_fs_cb
	path, newPath *C.char
	memory        native.Memory
}

func newCall(m native.Memory, cb C.uv_fs_cb) call {
	return call{(*C.uv_loop_t)(m.Loop), (*C.uv_fs_t)(m.Request), cb, (*C.char)(m.Text[0]), (*C.char)(m.Text[1]), m}
}

func onPaths(op, path, newPath string, fn func(call) C.int) operation {
	return operation{
		op: op, call: fn, refusal: native.CheckText(op, path, newPath),
		payload: native.Payload{Kind: C.UV_FS, Text: [2]string{path, newPath}},
	}
}

func onPath(op, path string, fn func(call) C.int) operation { return onPaths(op, path, "", fn) }

// begin claims the files that the operation uses.
func (o *operation) begin() error {
	switch {
	case o.refusal != nil:
		return o.refusal
	case o.call == nil:
		return uverr.Refuse("uv_fs", uverr.ErrZeroValue)
	}
	if err := o.uses[0].begin(o.op); err != nil {
		return err
	}
	err := o.uses[1].begin(o.op)
	if err != nil {
		o.uses[0].end(false)
	}
	return err
}

func (o *operation) end(happened bool) {
	o.uses[0].end(happened)
	o.uses[1].end(happened)
}

// subject is the path for errors and results.
func (o *operation) subject() string {
	if paths := o.payload.Text; paths[1] != "" {
		return paths[0] + " -> " + paths[1]
	}
	return o.payload.Text[0]
}

func (q *Query[T]) outcome(req *C.uv_fs_t, status libuv.Errno) (result T, err error) {
	err = uverr.Err(q.op, q.subject(), status)
	if err == nil && q.result != nil {
		result = q.result(req, q.subject())
	}
	if q.cleanUp != nil {
		q.cleanUp(req)
	}
	return result, err
}

// Start runs the operation on the pool, and then calls done on the loop.
func (q Query[T]) Start(loop *libuv.Loop, done func(T, error)) (r *FS, err error) {
	if done == nil {
		return nil, uverr.Refuse(q.op, libuv.ErrNilCallback)
	}
	if err := q.begin(); err != nil {
		return nil, err
	}
	if q.route.needsJob() {
		r, err = q.startJob(loop, done)
	} else {
		r, err = q.startRequest(loop, done)
	}
	if err != nil {
		q.end(false)
		return nil, uverr.At(err, q.subject())
	}
	return r, nil
}

func (q *Query[T]) startRequest(loop *libuv.Loop, done func(T, error)) (*FS, error) {
	r := &started[T]{query: *q, done: done}
	return &r.FS, r.submit(loop, q.op, &q.payload, func(m native.Memory) libuv.Errno {
		return libuv.Errno(q.call(newCall(m, C.uv_fs_cb(C.gouv_after_fs))))
	}, r)
}

// started is a query on the pool.
type started[T any] struct {
	FS
	query Query[T]
	done  func(T, error)
}

func (r *started[T]) Complete(status libuv.Errno) {
	if r.state.Lost() && status == libuv.UNKNOWN { // it may be running, so it keeps what it has
		r.query.cleanUp, r.query.uses = nil, [2]use{}
	}
	result, err := r.query.outcome((*C.uv_fs_t)(r.state.Ptr()), status)
	r.query.end(status != libuv.ECANCELED)
	done := r.done
	r.query, r.done = Query[T]{}, nil // users may keep the request
	done(result, err)
}

// Run performs the operation on the calling goroutine, which it blocks.
func (q Query[T]) Run() (result T, err error) {
	if err := q.begin(); err != nil {
		return result, err
	}
	defer q.end(true)
	return q.perform()
}

func (q *Query[T]) perform() (result T, err error) {
	unallocated := q.payload.With(func(m native.Memory) libuv.Errno {
		c := newCall(m, nil)
		status := libuv.Errno(q.call(c))
		if c.req.result != 0 { // the returned int cannot hold a large count
			status = libuv.Errno(c.req.result)
		}
		result, err = q.outcome(c.req, status)
		return 0
	})
	return result, cmp.Or(err, uverr.Err(q.op, q.subject(), unallocated))
}

// Start runs the operation on the pool, and then calls done on the loop.
func (a Action) Start(loop *libuv.Loop, done func(error)) (*FS, error) {
	if done == nil {
		return nil, uverr.Refuse(a.op, libuv.ErrNilCallback)
	}
	return Query[struct{}]{operation: a.operation}.Start(loop, func(_ struct{}, err error) { done(err) })
}

// Run performs the operation on the calling goroutine, which it blocks.
func (a Action) Run() error {
	_, err := Query[struct{}]{operation: a.operation}.Run()
	return err
}

package reqs

/*
#cgo nocallback gouv_io_uring_is_allowed
#include "uv.h"
*/
import "C"

import (
	"cmp"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
)

// A route says how [Query.Start] reaches the system.
type route uint8

const (
	asRequest    route = iota // libuv's own, on the pool or through io_uring
	avoidIOUring              // a job if io_uring is allowed, as that would get it wrong
	alwaysAsJob               // a job on the pool makes the synchronous call
)

func (r route) needsJob() bool {
	return r == alwaysAsJob || r == avoidIOUring && C.gouv_io_uring_is_allowed() != 0
}

// avoidIOUringBefore is the route of an operation that io_uring gets right from libuv 1.minor.
func avoidIOUringBefore(minor int) route {
	if libuv.Version().AtLeast(1, minor) {
		return asRequest
	}
	return avoidIOUring
}

// startJob is the part of [Query.Start] for a query that needs a job.
func (q Query[T]) startJob(loop *libuv.Loop, done func(T, error)) (*FS, error) {
	var (
		r       FS
		result  T
		failure error
	)
	run := func() { result, failure = q.perform() }
	return &r, r.state.QueueJob(loop, q.op, &run, native.CompletionFunc(func(status libuv.Errno) {
		q.end(status == 0)
		done(result, cmp.Or(uverr.Err(q.op, q.subject(), status), failure))
	}))
}

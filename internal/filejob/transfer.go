// Package filejob is how package uvfs describes a file or reads it whole: the calls that
// go together, as one job on the pool that never enters Go.
package filejob

/*
#cgo nocallback free
#cgo nocallback gouv_queue_transfer
#include <stdlib.h>
#include "transfer.h"
*/
import "C"

import (
	"cmp"
	"io/fs"
	"slices"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/native"
)

// A Kind says what a [Job] does.
type Kind int

// The kinds of transfer, which transfer.h describes.
const (
	Stat     Kind = C.GOUV_STAT
	Lstat    Kind = C.GOUV_LSTAT
	ReadFile Kind = C.GOUV_READ_FILE
	ReadRest Kind = C.GOUV_READ_REST
)

// A Job is the file calls that go together, as one job on the pool. It never
// waits for another process: where it would have to, its status is EAGAIN.
type Job struct {
	Kind Kind
	Path string // for all but ReadRest, which has the other fields
	FD   int
	Size int64 // that the file has stated
	Data []byte
}

// Result is what came of a [Job].
type Result struct {
	Status  libuv.Errno
	Step    string      // that Status belongs to: open, read or close
	Content []byte      // what ReadFile or ReadRest has read
	FD      int         // the file, or -1 unless it is open
	Size    int64       // of that file, or -1 unless it is known to be regular
	Info    fs.FileInfo // what Stat or Lstat has found
}

type running struct {
	native.Request
	state *C.gouv_transfer_t
	path  string
	data  []byte
	done  func(Result)
}

// Start queues the job, on a loop of package uv. Unless it returns an error it calls
// done, once, on the loop. Data belongs to the job until then.
func (job Job) Start(loop *libuv.Loop, done func(Result)) error {
	const op = "uv_queue_work"
	if err := native.CheckText(op, job.Path); err != nil {
		return err
	}
	payload := native.Payload{Kind: C.UV_WORK, Scratch: C.sizeof_gouv_transfer_t, Text: [2]string{job.Path}, Buffers: [][]byte{job.Data}, Filled: true}
	r := &running{path: job.Path, data: job.Data, done: done}
	m, err := r.PrepareJob(loop, op, &payload, r)
	if err != nil {
		return err
	}
	s := (*C.gouv_transfer_t)(m.Scratch)
	s.kind, s.path, s.file, s.file_size = C.gouv_transfer_kind(job.Kind), (*C.char)(m.Text[0]), -1, -1
	if job.Kind == ReadRest {
		s.file, s.file_size = C.uv_file(job.FD), C.int64_t(job.Size)
		s.data, s.size = (*C.uv_buf_t)(m.Buffers).base, C.size_t(len(job.Data))
	}
	r.state = s
	return r.Started(op, libuv.Errno(C.gouv_queue_transfer((*C.uv_loop_t)(m.Loop), (*C.uv_work_t)(m.Request))))
}

func (r *running) Complete(status libuv.Errno) {
	s, kind := r.state, Kind(r.state.kind)
	result := Result{
		Status: cmp.Or(status, libuv.Errno(s.status)), FD: int(s.file), Size: int64(s.file_size),
		Step: [...]string{C.GOUV_OPENING: "open", C.GOUV_READING: "read", C.GOUV_CLOSING: "close"}[s.step],
	}
	switch data := unsafe.Pointer(s.data); {
	case kind == ReadFile && data != nil:
		result.Content = slices.Clone(unsafe.Slice((*byte)(data), s.count))
		C.free(data)
	case (kind == Stat || kind == Lstat) && result.Status == 0:
		result.Info = native.FileInfo(r.path, unsafe.Pointer(&s.stat))
	case kind == ReadRest:
		result.Content = r.data[:s.count:s.count] // the rest may never have been zeroed
	}
	r.done(result)
}

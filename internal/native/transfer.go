package native

/*
#cgo nocallback free
#cgo nocallback gouv_queue_transfer
#include <stdlib.h>
#include "uv.h"
*/
import "C"

import (
	"cmp"
	"io/fs"
	"slices"
	"unsafe"

	"github.com/go-libuv/libuv"
)

// A TransferKind says what a [Transfer] does.
type TransferKind int

// The kinds of transfer, which uv.h describes.
const (
	Stat     TransferKind = C.GOUV_STAT
	Lstat    TransferKind = C.GOUV_LSTAT
	ReadFile TransferKind = C.GOUV_READ_FILE
	ReadRest TransferKind = C.GOUV_READ_REST
)

// A Transfer is the file calls that go together, as one job on the pool. It never
// waits for another process: where it would have to, its status is EAGAIN.
type Transfer struct {
	Kind TransferKind
	Path string // for all but ReadRest, which has the other fields
	FD   int
	Size int64 // that the file has stated
	Data []byte
}

// Transferred is what came of a [Transfer].
type Transferred struct {
	Status  libuv.Errno
	Step    string      // that Status belongs to: open, read or close
	Content []byte      // what ReadFile or ReadRest has read
	FD      int         // the file, or -1 unless it is open
	Size    int64       // of that file, or -1 unless it is known to be regular
	Info    fs.FileInfo // what Stat or Lstat has found
}

type transferJob struct {
	Request
	state *C.gouv_transfer_t
	path  string
	data  []byte
	done  func(Transferred)
}

// Start queues the job, on a loop of package uv. Unless it returns an error it calls
// done, once, on the loop. Data belongs to the job until then.
func (t Transfer) Start(loop *libuv.Loop, done func(Transferred)) error {
	const op = "uv_queue_work"
	if err := CheckText(op, t.Path); err != nil {
		return err
	}
	payload := Payload{Kind: C.UV_WORK, Scratch: C.sizeof_gouv_transfer_t, Text: [2]string{t.Path}, Buffers: [][]byte{t.Data}, Filled: true}
	j := &transferJob{path: t.Path, data: t.Data, done: done}
	m, err := j.PrepareJob(loop, op, &payload, j)
	if err != nil {
		return err
	}
	s := (*C.gouv_transfer_t)(m.Scratch)
	s.kind, s.path, s.file, s.file_size = C.gouv_transfer_kind(t.Kind), (*C.char)(m.Text[0]), -1, -1
	if t.Kind == ReadRest {
		s.file, s.file_size = C.uv_file(t.FD), C.int64_t(t.Size)
		s.data, s.size = (*C.uv_buf_t)(m.Buffers).base, C.size_t(len(t.Data))
	}
	j.state = s
	return j.Started(op, m, libuv.Errno(C.gouv_queue_transfer((*C.uv_loop_t)(m.Loop), (*C.uv_work_t)(m.Request))))
}

func (j *transferJob) Complete(status libuv.Errno) {
	s, kind := j.state, TransferKind(j.state.kind)
	result := Transferred{
		Status: cmp.Or(status, libuv.Errno(s.status)), FD: int(s.file), Size: int64(s.file_size),
		Step: [...]string{C.GOUV_OPENING: "open", C.GOUV_READING: "read", C.GOUV_CLOSING: "close"}[s.step],
	}
	switch data := unsafe.Pointer(s.data); {
	case kind == ReadFile && data != nil:
		result.Content = slices.Clone(unsafe.Slice((*byte)(data), s.count))
		C.free(data)
	case (kind == Stat || kind == Lstat) && result.Status == 0:
		result.Info = FileInfo(j.path, unsafe.Pointer(&s.stat))
	case kind == ReadRest:
		result.Content = j.data[:s.count:s.count] // the rest may never have been zeroed
	}
	j.done(result)
}

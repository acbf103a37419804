package native

/*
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
	Open      TransferKind = C.GOUV_OPEN
	ReadFile  TransferKind = C.GOUV_READ_FILE
	WriteFile TransferKind = C.GOUV_WRITE_FILE
	Read      TransferKind = C.GOUV_READ
	Fill      TransferKind = C.GOUV_FILL
	Write     TransferKind = C.GOUV_WRITE
)

// A Transfer is the file calls that go together, as one job on the pool. It never
// waits for another process: where it would have to, its status is EAGAIN.
type Transfer struct {
	Kind   TransferKind
	Path   string // with Flags and Mode, for the kinds that open a file
	Flags  int
	Mode   fs.FileMode
	FD     int   // with Offset, for the others
	Offset int64 // -1 for the file's own position
	Data   []byte
}

// Transferred is what came of a [Transfer].
type Transferred struct {
	Status  libuv.Errno
	Step    string // that Status belongs to: open, read, write or close
	Count   int    // of bytes, even after an error
	Content []byte // what ReadFile has read
	FD      int    // a file that the job opened and the caller must close, or -1
	Size    int64  // of that file, or -1 unless it is known to be regular
}

func (k TransferKind) opens() bool { return k <= WriteFile }

// Writes reports whether the kind writes its data.
func (k TransferKind) Writes() bool { return k == WriteFile || k == Write }

// Verb is "read" or "write".
func (k TransferKind) Verb() string {
	if k.Writes() {
		return "write"
	}
	return "read"
}

type transferJob struct {
	Request
	state *C.gouv_transfer_t
	done  func(Transferred)
}

// Start queues the job. Unless it returns an error it calls done, once, on the
// loop. Data belongs to the job until then.
func (t Transfer) Start(loop *libuv.Loop, done func(Transferred)) error {
	const op = "uv_queue_work"
	if err := cmp.Or(CheckText(op, t.Path), StartPool(op)); err != nil {
		return err
	}
	j := &transferJob{done: done}
	m, err := j.Prepare(loop, op, &Payload{
		Kind: C.UV_WORK, Scratch: C.sizeof_gouv_transfer_t,
		Text: [2]string{t.Path}, Buffers: [][]byte{t.Data}, Filled: !t.Kind.Writes(),
	}, j)
	if err != nil {
		return err
	}
	j.state = (*C.gouv_transfer_t)(m.Scratch)
	*j.state = C.gouv_transfer_t{
		kind: C.gouv_transfer_kind(t.Kind), path: (*C.char)(m.Text[0]), flags: C.int(t.Flags), mode: C.int(Permissions(t.Mode)),
		file: C.uv_file(t.FD), offset: C.int64_t(t.Offset), file_size: -1,
	}
	if t.Kind.opens() {
		j.state.file, j.state.offset = -1, -1
	}
	if len(t.Data) > 0 {
		j.state.data, j.state.size = (*C.uv_buf_t)(m.Buffers).base, C.size_t(len(t.Data))
	}
	return j.Started(op, m, libuv.Errno(C.gouv_queue_transfer((*C.uv_loop_t)(m.Loop), (*C.uv_work_t)(m.Request))))
}

func (j *transferJob) Complete(status libuv.Errno) {
	s, kind := j.state, TransferKind(j.state.kind)
	result := Transferred{
		Status: cmp.Or(status, libuv.Errno(s.status)), Count: int(s.count), FD: -1, Size: int64(s.file_size),
		Step: [...]string{C.GOUV_OPENING: "open", C.GOUV_MOVING: kind.Verb(), C.GOUV_CLOSING: "close"}[s.step],
	}
	if kind.opens() {
		result.FD = int(s.file)
	}
	if kind == ReadFile && s.data != nil {
		result.Content = slices.Clone(unsafe.Slice((*byte)(unsafe.Pointer(s.data)), s.count))
		C.free(unsafe.Pointer(s.data))
	}
	j.done(result)
}

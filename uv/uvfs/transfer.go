package uvfs

import (
	"io"
	"slices"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/reqs"
)

// A position is where a transfer starts.
type position struct {
	offset int64
	fixed  bool
}

var current = position{offset: reqs.CurrentOffset}

func at(offset int64) position { return position{offset, true} }

func (p position) after(bytes int) position {
	if p.fixed {
		p.offset += int64(bytes)
	}
	return p
}

var errAppending = refuse(libuv.EINVAL, "the file was opened to append, so it cannot be written at an offset")

// transfer reads or writes in its turn. done gets the count even with an error.
func (f *File) transfer(kind native.TransferKind, p []byte, from position, done func(int, error)) {
	q := &f.inOrder
	if !kind.Writes() && f.special {
		q = &f.reads
	}
	enqueue(f, q, company(from.fixed && !kind.Writes()), kind.Verb(), done, func(done func(int, error)) error {
		switch {
		case from.fixed && from.offset < 0:
			return errNegativeOffset
		case from.fixed && kind.Writes() && native.Appends(f.fd):
			return errAppending
		}
		return (&transfer{file: f, kind: kind, data: p, from: from, done: done}).start()
	})
}

// A transfer is one job, or more where the file keeps it waiting in between.
type transfer struct {
	file  *File
	kind  native.TransferKind
	data  []byte
	from  position
	count int
	done  func(int, error)
}

func (t *transfer) start() error {
	job := native.Transfer{Kind: t.kind, FD: t.file.fd, Data: t.data[t.count:], Offset: t.from.after(t.count).offset}
	return job.Start(t.file.loop.Raw(), t.afterJob)
}

func (t *transfer) afterJob(result native.Transferred) {
	switch t.count += result.Count; {
	case result.Status == libuv.EAGAIN:
		t.endOn(t.wait())
	case result.Status == 0 && t.count == 0 && len(t.data) > 0:
		t.done(0, io.EOF)
	default:
		t.done(t.count, errorOf(result.Status))
	}
}

func (t *transfer) endOn(err error) {
	if err != nil {
		t.done(t.count, err)
	}
}

func (t *transfer) mayWait() bool { return !t.file.aborted && (t.kind.Writes() || !t.file.closing) }

// A wait is a transfer that has left the pool until its file is ready.
type wait struct {
	*transfer
	poll *handles.Poll
}

func (t *transfer) wait() error {
	f := t.file
	if !t.mayWait() {
		return errClosed
	}
	poll, err := handles.NewPoll(f.loop.Raw(), f.raw)
	if err != nil {
		return err
	}
	w, event := &wait{t, poll}, handles.Readable
	if t.kind.Writes() {
		event = handles.Writable
	}
	f.waits = append(f.waits, w)
	f.setReferenced(!f.unreferenced)
	err = poll.Start(event, func(handles.Events, error) { // the job will find any error
		w.end()
		t.endOn(t.start())
	})
	if err != nil {
		w.end()
	}
	return err
}

func (w *wait) end() {
	w.file.waits = slices.DeleteFunc(w.file.waits, func(other *wait) bool { return other == w })
	core.Must(w.poll.Close(nil))
}

func (f *File) interruptWaits() {
	for _, w := range slices.Clone(f.waits) {
		if !w.mayWait() && slices.Contains(f.waits, w) {
			w.end()
			w.endOn(errClosed)
		}
	}
}

// setReferenced says whether waiting for the file keeps the loop alive.
func (f *File) setReferenced(referenced bool) {
	f.unreferenced = !referenced
	for _, w := range f.waits {
		core.SetRef(w.poll, referenced)
	}
}

package libuv

/*
#include <stdio.h>
#include "uv.h"
*/
import "C"

import (
	"cmp"
	"errors"
	"io"

	"github.com/go-libuv/libuv/internal/uverr"
)

var errNilWriter = errors.New("nil writer")

// Walk wraps uv_walk: it calls visit for each handle, closing ones included,
// oldest first. visit may close handles and make new ones, which it will not
// be shown. It is not shown those that C code made either.
func (l *Loop) Walk(visit func(Handle)) error {
	const op = "uv_walk"
	if visit == nil {
		return uverr.Refuse(op, ErrNilCallback)
	}
	var handles []Handle
	err := l.do(op, func(*C.uv_loop_t) {
		objects, _ := l.core().Handles()
		for _, object := range objects {
			if !object.Hidden {
				handles = append(handles, object.Handle.(Handle))
			}
		}
	})
	for _, handle := range handles {
		visit(handle)
	}
	return err
}

// PrintAllHandles wraps uv_print_all_handles: it writes a line on each handle,
// internal ones included, in a form that libuv may change.
func (l *Loop) PrintAllHandles(w io.Writer) error {
	return l.print("uv_print_all_handles", w, func(loop *C.uv_loop_t, out *C.FILE) { C.uv_print_all_handles(loop, out) })
}

// PrintActiveHandles wraps uv_print_active_handles: it is
// [Loop.PrintAllHandles] for the active ones.
func (l *Loop) PrintActiveHandles(w io.Writer) error {
	return l.print("uv_print_active_handles", w, func(loop *C.uv_loop_t, out *C.FILE) { C.uv_print_active_handles(loop, out) })
}

func (l *Loop) print(op string, w io.Writer, list func(*C.uv_loop_t, *C.FILE)) (err error) {
	if w == nil {
		return uverr.Refuse(op, errNilWriter)
	}
	text, status := capture(func(out *C.FILE) { err = l.do(op, func(loop *C.uv_loop_t) { list(loop, out) }) })
	err = cmp.Or(err, uverr.Err(op, "", status))
	if err == nil {
		_, err = io.WriteString(w, text)
	}
	return err
}

package handles

// #include "uv.h"
import "C"

import (
	"fmt"
	"runtime"
	"strings"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/reqs"
)

// abstractName returns a name of Linux's abstract namespace as C spells it.
func abstractName(name string) (spelled string, ok bool) {
	if runtime.GOOS != "linux" || name == "" || name[0] != '@' && name[0] != 0 {
		return "", false
	}
	return "\x00" + name[1:], true
}

var errNameTooLong = fmt.Errorf("%w (ENAMETOOLONG)", libuv.ENAMETOOLONG)

// checkName refuses a name that libuv would cut short, with the code of UV_PIPE_NO_TRUNCATE.
func checkName(op, name string) error {
	if len(name) > maxPipeName() {
		return &libuv.Error{Op: op, Path: name, Code: libuv.EINVAL, Cause: errNameTooLong}
	}
	if _, abstract := abstractName(name); abstract {
		return nil
	}
	return native.CheckText(op, name)
}

// Bind wraps uv_pipe_bind. Closing the handle removes the socket's file.
//
// On Linux it also wraps uv_pipe_bind2. A name that starts with @, as in package net, or
// with a NUL, as in C, is abstract, and may hold any bytes. An empty name has the system
// choose an abstract one.
func (p *Pipe) Bind(name string) error {
	const op = "uv_pipe_bind"
	if err := checkName(op, name); err != nil {
		return err
	}
	spelled, abstract := abstractName(name)
	switch {
	case abstract || name == "" && runtime.GOOS == "linux":
		return uverr.At(p.do(op, func() C.int { return p.bindAbstract(spelled) }), name)
	case name == "":
		return uverr.Err(op, "", libuv.EINVAL)
	}
	return p.doWithText(op, name, p.bind)
}

// Connect wraps uv_pipe_connect, or for an abstract name uv_pipe_connect2: see
// [Pipe.Bind]. done may be nil.
func (p *Pipe) Connect(name string, done func(error)) (*reqs.Connect, error) {
	const op = "uv_pipe_connect"
	if err := checkName(op, name); err != nil {
		return nil, err
	}
	if spelled, abstract := abstractName(name); abstract {
		// It may be made as a write, which is the larger of the two requests.
		payload := &native.Payload{Kind: C.UV_WRITE, Text: [2]string{spelled}}
		return p.connect(op, name, payload, func(r *socketRequest, m *native.Memory) C.int { return p.connectAbstract(r, m, spelled) }, done)
	}
	return p.connect(op, name, &native.Payload{Kind: C.UV_CONNECT, Text: [2]string{name}}, func(r *socketRequest, m *native.Memory) C.int {
		if name == "" { // before 1.48, libuv tries an abstract name or never calls back
			return p.reportConnect(r, m, libuv.EINVAL)
		}
		return p.uvConnect(m, (*C.char)(m.Text[0]))
	}, done)
}

func (p *Pipe) uvConnect(m *native.Memory, path *C.char) C.int {
	C.uv_pipe_connect((*C.uv_connect_t)(m.Request), p.pipe(), path, C.uv_connect_cb(C.gouv_after_connect))
	return 0
}

// reportConnect has the request end with status, in the way of any other connect. It
// names a folder, which can never be connected to.
func (p *Pipe) reportConnect(r *socketRequest, m *native.Memory, status libuv.Errno) C.int {
	r.translate = func(reported libuv.Errno) libuv.Errno {
		if reported == libuv.ECANCELED {
			return reported
		}
		return status
	}
	return p.uvConnect(m, cText("/"))
}

// cText returns a char* for a call that does not keep the text, which may have NULs.
func cText(text string) *C.char { return (*C.char)(unsafe.Pointer(unsafe.StringData(text + "\x00"))) }

// LocalName wraps uv_pipe_getsockname. It is empty for a socket with no name, and an
// abstract one starts with @.
func (p *Pipe) LocalName() (string, error) {
	return socketName(p.text("uv_pipe_getsockname", func(buffer *C.char, size *C.size_t) C.int {
		return C.uv_pipe_getsockname(p.pipe(), buffer, size)
	}))
}

// RemoteName wraps uv_pipe_getpeername.
func (p *Pipe) RemoteName() (string, error) {
	return socketName(p.text("uv_pipe_getpeername", func(buffer *C.char, size *C.size_t) C.int {
		return C.uv_pipe_getpeername(p.pipe(), buffer, size)
	}))
}

func socketName(name string, err error) (string, error) {
	if rest, abstract := strings.CutPrefix(name, "\x00"); abstract {
		name = "@" + rest
	}
	return name, err
}

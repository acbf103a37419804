package uvexec

import (
	"errors"
	"os"
	"slices"
	"syscall"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/descriptor"
	"github.com/go-libuv/libuv/internal/inet"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

var errNotStderr = errors.New("only Stderr can be SameAsStdout")

// Stdio says what a child's standard input, output or error is. The zero value is a
// pipe to this process.
type Stdio struct {
	kind stdioKind
	file syscall.Conn
}

type stdioKind uint8

const (
	piped stdioKind = iota
	inherited
	discarded
	filed
	merged
)

// Inherit gives the child this process's own.
func Inherit() Stdio { return Stdio{kind: inherited} }

// Discard gives the child the null device.
func Discard() Stdio { return Stdio{kind: discarded} }

// File gives the child an open file or connection, which becomes blocking. The caller
// still owns it, and may close it as soon as the child is spawned.
func File(file syscall.Conn) Stdio { return Stdio{kind: filed, file: file} }

// SameAsStdout is 2>&1: standard error goes wherever standard output does, in the
// order in which the child wrote them.
func SameAsStdout() Stdio { return Stdio{kind: merged} }

const stdin, stdout, stderr = 0, 1, 2

// wiring is the descriptors of a child that is about to be spawned.
type wiring struct {
	child     []handles.Stdio
	childEnds []*os.File
	ours      [3]*handles.Pipe // nil where there is no pipe, or it could not be made
}

func (w *wiring) connect(l *uv.Loop, op string, cmd *Cmd) error {
	w.child = make([]handles.Stdio, len(w.ours), len(w.ours)+len(cmd.ExtraFiles))
	own := [...]*os.File{os.Stdin, os.Stdout, os.Stderr}
	for fd, stdio := range [...]Stdio{cmd.Stdin, cmd.Stdout, cmd.Stderr} {
		switch stdio.kind {
		case piped:
			if err := w.addPipe(l, fd); err != nil {
				return err
			}
		case inherited:
			w.child[fd] = handles.InheritFile(own[fd])
		case filed:
			w.child[fd] = handles.InheritFile(stdio.file)
		case merged:
			if fd != stderr {
				return uverr.Refuse(op, errNotStderr)
			}
			w.child[fd] = w.child[stdout]
		}
	}
	for _, file := range cmd.ExtraFiles {
		w.child = append(w.child, handles.InheritFile(file))
	}
	return nil
}

// addPipe makes a real pipe. libuv's own is a socket, which a child cannot open as
// /dev/stdin or /dev/stdout.
func (w *wiring) addPipe(l *uv.Loop, fd int) error {
	ends := [2]int{descriptor.OwnEnd, descriptor.SharedEnd}
	if fd == stdin {
		slices.Reverse(ends[:])
	}
	ours, theirs, err := descriptor.Pipe(ends[0], ends[1])
	if err != nil {
		return err
	}
	if fd == stdin {
		ours, theirs = theirs, ours
	}
	defer ours.Close()
	w.child[fd], w.childEnds = handles.InheritFile(theirs), append(w.childEnds, theirs)
	w.ours[fd], err = inet.OpenPipe(l.Raw(), ours, false)
	return err
}

func (w *wiring) closeChildEnds() {
	for _, end := range w.childEnds {
		_ = end.Close() // nothing was written to it
	}
}

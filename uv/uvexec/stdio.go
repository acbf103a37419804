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
	givenFile
	merged
)

// Inherit gives the child this process's own.
func Inherit() Stdio { return Stdio{kind: inherited} }

// Discard gives the child the null device.
func Discard() Stdio { return Stdio{kind: discarded} }

// File gives the child an open file or connection, which becomes blocking. The caller
// still owns it, and may close it as soon as the child is spawned.
func File(file syscall.Conn) Stdio { return Stdio{kind: givenFile, file: file} }

// SameAsStdout is 2>&1: standard error goes wherever standard output does, in the
// order in which the child wrote them.
func SameAsStdout() Stdio { return Stdio{kind: merged} }

const stdin, stdout, stderr = 0, 1, 2

// childFiles are the descriptors of a child that is about to be spawned, and our ends of its
// pipes.
type childFiles struct {
	child     []handles.Stdio
	childEnds []*os.File
	ours      [3]*handles.Pipe // nil where there is no pipe, or it could not be made
}

func (f *childFiles) connect(l *uv.Loop, op string, cmd *Cmd) error {
	f.child = make([]handles.Stdio, len(f.ours), len(f.ours)+len(cmd.ExtraFiles))
	own := [...]*os.File{os.Stdin, os.Stdout, os.Stderr}
	for fd, stdio := range [...]Stdio{cmd.Stdin, cmd.Stdout, cmd.Stderr} {
		switch stdio.kind {
		case piped:
			if err := f.addPipe(l, fd); err != nil {
				return err
			}
		case inherited:
			f.child[fd] = handles.InheritFile(own[fd])
		case givenFile:
			f.child[fd] = handles.InheritFile(stdio.file)
		case merged:
			if fd != stderr {
				return uverr.Refuse(op, errNotStderr)
			}
			f.child[fd] = f.child[stdout]
		}
	}
	for _, file := range cmd.ExtraFiles {
		f.child = append(f.child, handles.InheritFile(file))
	}
	return nil
}

// addPipe makes a real pipe. libuv's own is a socket, which a child cannot open as
// /dev/stdin or /dev/stdout.
func (f *childFiles) addPipe(l *uv.Loop, fd int) error {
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
	f.child[fd], f.childEnds = handles.InheritFile(theirs), append(f.childEnds, theirs)
	f.ours[fd], err = inet.OpenPipe(l.Raw(), ours, false)
	return err
}

func (f *childFiles) closeChildEnds() {
	for _, end := range f.childEnds {
		_ = end.Close() // nothing was written to it
	}
}

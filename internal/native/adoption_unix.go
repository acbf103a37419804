//go:build unix

package native

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// An Adoption is a descriptor of a handle's own for someone else's file.
//
// libuv makes it non-blocking, and duplicates share that flag: fmt.Println would
// lose output to a shared stdout. So a pipe is opened anew where that is
// possible, and any other file gets its flag back from its last adopter.
type Adoption struct {
	FD   int
	file *blockingFile
}

type fileID struct {
	device, inode uint64
	access        int
}

// A blockingFile was blocking when it was first adopted.
type blockingFile struct {
	id       fileID
	adopters int
	fds      []int // duplicates, through which to restore the flag
}

var blockingFiles = struct {
	sync.Mutex
	byID map[fileID]*blockingFile
}{byID: map[fileID]*blockingFile{}}

// Adopt returns an adoption of source's file.
func Adopt(op string, source syscall.Conn) (a Adoption, err error) {
	err = Control(op, source, func(fd int) error {
		blockingFiles.Lock()
		defer blockingFiles.Unlock()
		var stat unix.Stat_t
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
		if err = errors.Join(err, unix.Fstat(fd, &stat)); err != nil {
			return err
		}
		if a.FD = reopenPipe(fd, flags&unix.O_ACCMODE); a.FD >= 0 {
			return nil
		}
		if a.FD, err = dup(fd); err != nil {
			return err
		}
		id := fileID{uint64(stat.Dev), stat.Ino, flags & unix.O_ACCMODE} //nolint:unconvert // Dev's type varies by system
		if err = a.track(id, flags&unix.O_NONBLOCK == 0); err != nil {
			Close(a.FD)
		}
		return err
	})
	return a, err
}

func (a *Adoption) track(id fileID, blocking bool) error {
	file := blockingFiles.byID[id]
	if blocking {
		fd, err := dup(a.FD)
		if err != nil {
			return err
		}
		if file == nil {
			file = &blockingFile{id: id}
			blockingFiles.byID[id] = file
		}
		file.fds = append(file.fds, fd)
	}
	if a.file = file; file != nil {
		file.adopters++
	}
	return nil
}

// reopenPipe returns -1 unless fd is an anonymous pipe on Linux. A named one
// that is opened after its writer has left would never report its end.
func reopenPipe(fd, access int) int {
	path := fmt.Sprint("/proc/self/fd/", fd)
	if target, _ := os.Readlink(path); !strings.HasPrefix(target, "pipe:") {
		return -1
	}
	reopened, err := unix.Open(path, access|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return -1
	}
	defer Close(reopened)
	moved, _ := dup(reopened) // in case it is 0 to 2
	return moved
}

// Pollable reports whether the system can poll such a file at all.
func (*Adoption) Pollable() bool { return true }

// Share says that another process now relies on the file being non-blocking.
func (a *Adoption) Share() {
	if a.file != nil {
		blockingFiles.Lock()
		defer blockingFiles.Unlock()
		a.file.forget()
	}
}

func (f *blockingFile) forget() {
	for _, fd := range f.fds {
		Close(fd)
	}
	f.fds = nil
}

// End says that FD has been closed.
func (a *Adoption) End() {
	file := a.file
	if a.file = nil; file == nil {
		return
	}
	blockingFiles.Lock()
	defer blockingFiles.Unlock()
	if file.adopters--; file.adopters > 0 {
		return
	}
	delete(blockingFiles.byID, file.id)
	for _, fd := range file.fds {
		_ = unix.SetNonblock(fd, false) // cannot fail on an open descriptor
	}
	file.forget()
}

// Close closes FD, which libuv does not own, and ends the adoption.
func (a *Adoption) Close() {
	Close(a.FD)
	a.End()
}

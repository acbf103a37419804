//go:build unix

package descriptor

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv"
)

// An Adoption is the descriptor that a handle gets for a file which the caller still owns.
//
// libuv makes it non-blocking, and duplicates share that flag: fmt.Println would lose output
// to a shared stdout. So a pipe is opened anew where that is possible, and the other files
// that can be stdout are made blocking again when their last adoption ends.
type Adoption struct {
	FD    int
	files []*blockingFile // that FD is, or may be, a duplicate of
}

// A fileID identifies an open file as well as the system allows. Duplicates have the same one,
// but so have two openings of a FIFO or a terminal.
type fileID struct {
	device, inode uint64
	access        int
}

// A blockingFile was blocking until it was adopted.
type blockingFile struct {
	id       fileID
	adopters int
	fd       int // a duplicate through which to restore the flag, or -1 once that is off
}

var blockingFiles = struct {
	sync.Mutex
	byID map[fileID][]*blockingFile
}{byID: map[fileID][]*blockingFile{}}

// A description is what the system says of a descriptor.
type description struct {
	fd, flags int
	stat      unix.Stat_t
}

func (d *description) id() fileID {
	return fileID{uint64(d.stat.Dev), d.stat.Ino, d.flags & unix.O_ACCMODE} //nolint:unconvert // Dev's type varies by system
}

func (d *description) is(kind uint32) bool { return uint32(d.stat.Mode)&unix.S_IFMT == kind } //nolint:unconvert // as does Mode's

// hasOwnInode is false of eventfds, timerfds, the masters of pseudo-terminals and the
// like, which cannot be told from each other.
func (d *description) hasOwnInode() bool {
	if d.is(unix.S_IFCHR) {
		kind, _ := guess(uintptr(d.fd))
		master := runtime.GOOS == "linux" && uint64(d.stat.Rdev) == unix.Mkdev(5, 2) //nolint:unconvert // as does Rdev's
		return kind == libuv.TTYHandle && !master
	}
	return d.is(unix.S_IFSOCK) || d.is(unix.S_IFIFO) || d.is(unix.S_IFREG)
}

// withDescription calls fn with the description of source's file, and with blockingFiles locked.
func withDescription(op string, source syscall.Conn, fn func(*description) error) error {
	return Control(op, source, func(fd int) (err error) {
		blockingFiles.Lock()
		defer blockingFiles.Unlock()
		d := description{fd: fd}
		d.flags, err = unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
		if err := cmp.Or(err, unix.Fstat(fd, &d.stat)); err != nil {
			return err
		}
		return fn(&d)
	})
}

// Adopt returns an adoption of source's file.
func Adopt(op string, source syscall.Conn) (a Adoption, err error) {
	err = withDescription(op, source, func(d *description) (err error) {
		a.FD = reopenPipe(d.fd, d.flags&unix.O_ACCMODE)
		if a.FD >= 0 {
			return nil
		}
		a.FD, err = dup(d.fd)
		if err != nil || !d.hasOwnInode() {
			return err
		}
		err = a.track(d)
		if err != nil {
			Close(a.FD)
		}
		return err
	})
	return a, err
}

// AdoptNonblocking is [Adopt] for a file whose owner goes on using it, and relies on the
// flag that libuv sets. The flag is shared, and never restored.
func AdoptNonblocking(op string, source syscall.Conn) (a Adoption, err error) {
	err = withDescription(op, source, func(d *description) (err error) {
		a.FD, err = dup(d.fd)
		if err == nil {
			leaveNonblocking(blockingFiles.byID[d.id()])
		}
		return err
	})
	return a, err
}

// track records the files that must be made blocking again after this adoption.
func (a *Adoption) track(d *description) error {
	known := blockingFiles.byID[d.id()]
	// A file that still blocks is no duplicate of a known one. A socket cannot be opened twice.
	if d.flags&unix.O_NONBLOCK != 0 || d.is(unix.S_IFSOCK) && len(known) > 0 {
		a.files = slices.Clone(known)
	} else {
		fd, err := dup(a.FD)
		if err != nil {
			return err
		}
		a.files = []*blockingFile{{id: d.id(), fd: fd}}
		blockingFiles.byID[d.id()] = append(known, a.files[0])
	}
	for _, file := range a.files {
		file.adopters++
	}
	return nil
}

// reopenPipe opens an anonymous pipe anew, on Linux, and returns -1 for any other file. A
// named pipe that is opened after its writer has left would never report its end.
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

// Share says that another process now relies on the file being non-blocking.
func (a *Adoption) Share() {
	if a.files != nil {
		blockingFiles.Lock()
		defer blockingFiles.Unlock()
		leaveNonblocking(a.files)
	}
}

func leaveNonblocking(files []*blockingFile) {
	for _, file := range files {
		if file.fd >= 0 {
			Close(file.fd)
			file.fd = -1
		}
	}
}

// End says that FD has been closed.
func (a *Adoption) End() {
	if a.files == nil {
		return
	}
	blockingFiles.Lock()
	defer blockingFiles.Unlock()
	for _, file := range a.files {
		file.adopters--
		if file.adopters == 0 {
			file.restore()
		}
	}
	a.files = nil
}

func (f *blockingFile) restore() {
	if f.fd >= 0 {
		_ = unix.SetNonblock(f.fd, false) // cannot fail on an open descriptor
		Close(f.fd)
	}
	others := slices.DeleteFunc(blockingFiles.byID[f.id], func(other *blockingFile) bool { return other == f })
	if len(others) == 0 {
		delete(blockingFiles.byID, f.id)
	} else {
		blockingFiles.byID[f.id] = others
	}
}

// Close closes FD, which libuv does not own, and ends the adoption.
func (a *Adoption) Close() {
	Close(a.FD)
	a.End()
}

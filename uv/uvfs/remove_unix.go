//go:build unix

package uvfs

import (
	"context"
	"errors"
	"io"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/descriptor"
)

var errMoved = refuse(libuv.EBUSY, "the folder was moved while it was being removed")

func removeTree(ctx context.Context, name string) error {
	r := remover{levels: []level{{fd: unix.AT_FDCWD, names: []string{name}}}}
	return r.run(ctx)
}

const (
	maxOpenLevels = 16
	listingSize   = 16 << 10
)

// A remover names each entry relative to its open folder, so that no path is resolved
// twice or grows too long. libuv has no calls for that.
type remover struct {
	levels  []level // from the working directory down to the folder being emptied
	listing []byte
}

type level struct {
	fd            int      // -1 while far above the work
	device, inode uint64   // to recognise it by then
	names         []string // listed and not yet removed; the first is in hand
	hadEntries    bool
}

func (r *remover) run(ctx context.Context) (err error) {
	defer func() {
		for _, open := range r.levels[1:] {
			if open.fd >= 0 {
				descriptor.Close(open.fd)
			}
		}
	}()
	for err == nil && len(r.levels[0].names) > 0 {
		err = context.Cause(ctx)
		if err == nil {
			err = r.step()
		}
	}
	if err == nil {
		return nil
	}
	var path []string
	for _, above := range r.levels {
		path = append(path, above.names[:min(len(above.names), 1)]...)
	}
	return pathError("remove", strings.Join(path, separator), err)
}

func (r *remover) step() error {
	here := &r.levels[len(r.levels)-1]
	if len(here.names) == 0 {
		if err := r.list(here); err != io.EOF { //nolint:errorlint // list does not wrap it
			return err
		}
		return r.ascend()
	}
	err := retry(func() error { return unix.Unlinkat(here.fd, here.names[0], 0) })
	if mayBeFolder(err) {
		switch openErr := r.descend(); {
		case !isNoFolder(openErr):
			err = openErr
		case errors.Is(err, libuv.EISDIR):
			return nil // it has been replaced, so start on it again
		}
		if err == nil {
			return nil
		}
		// A folder that cannot be read can still be removed if it is empty.
		if here.removeFolder() == nil {
			err = nil
		}
	}
	return here.next(err)
}

func isNoFolder(err error) bool { return errors.Is(err, libuv.ENOTDIR) || errors.Is(err, libuv.ELOOP) }

func (lv *level) removeFolder() error {
	return retry(func() error { return unix.Unlinkat(lv.fd, lv.names[0], unix.AT_REMOVEDIR) })
}

// next moves on if err says that the entry in hand is gone.
func (lv *level) next(err error) error {
	if err != nil && !errors.Is(err, libuv.ENOENT) {
		return err
	}
	lv.names = lv.names[1:]
	return nil
}

func (r *remover) list(here *level) error {
	if r.listing == nil {
		r.listing = make([]byte, listingSize)
	}
	var size int
	err := retry(func() (err error) {
		size, err = unix.ReadDirent(here.fd, r.listing)
		return err
	})
	switch {
	case err == nil && size == 0 || errors.Is(err, libuv.ENOENT):
		return io.EOF
	case err == nil:
		_, _, here.names = unix.ParseDirent(r.listing[:size], -1, nil)
		here.hadEntries = here.hadEntries || len(here.names) > 0
	}
	return err
}

func (r *remover) descend() error {
	here := r.levels[len(r.levels)-1]
	fd, err := openFolder(here.fd, here.names[0])
	if err != nil {
		return err
	}
	r.levels = append(r.levels, level{fd: fd})
	if far := len(r.levels) - 1 - maxOpenLevels; far > 0 && r.levels[far].fd >= 0 {
		above := &r.levels[far]
		above.device, above.inode = identify(above.fd)
		descriptor.Close(above.fd)
		above.fd = -1
	}
	return nil
}

// ascend leaves a folder that has been listed to its end, and removes it.
func (r *remover) ascend() (err error) {
	left, above := r.levels[len(r.levels)-1], &r.levels[len(r.levels)-2]
	if above.fd == -1 {
		above.fd, err = openFolder(left.fd, "..")
		if err != nil {
			return err
		}
		if device, inode := identify(above.fd); device != above.device || inode != above.inode || inode == 0 {
			return errMoved
		}
	}
	descriptor.Close(left.fd)
	r.levels = r.levels[:len(r.levels)-1]
	err = above.removeFolder()
	if isNoFolder(err) || errors.Is(err, libuv.ENOTEMPTY) && left.hadEntries {
		return nil // it was replaced, or the listing missed some as others went: start on it again
	}
	return above.next(err)
}

func openFolder(dir int, name string) (fd int, err error) {
	err = retry(func() (err error) {
		fd, err = unix.Openat(dir, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		return err
	})
	return fd, err
}

// identify gives zeros if it fails.
func identify(fd int) (device, inode uint64) {
	var stat unix.Stat_t
	_ = unix.Fstat(fd, &stat)
	return uint64(stat.Dev), stat.Ino //nolint:unconvert // narrower on some systems
}

func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return fromSystem(err)
		}
	}
}

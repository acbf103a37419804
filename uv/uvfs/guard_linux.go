package uvfs

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
)

// maxLinks is how many symbolic links the kernel follows in one name.
const maxLinks = 40

// resolve is realpath that also watches each step of an absolute name, as far as that
// exists, and calls notify when one changes. Each is watched before it is looked at. The
// caller cancels the guards, even after an error.
func resolve(l *uv.Loop, name string, notify func(Event)) (resolved string, g guards, err error) {
	guard := func(name string, mask uint32, filter string) error {
		s, err := addWatch(l, name, mask|unix.IN_ONLYDIR, filter, notify)
		if err == nil {
			g = append(g, s)
		}
		return err
	}
	resolved, links := separator, 0
	for steps := strings.FieldsFunc(name, isSeparator); len(steps) > 0; {
		parent, step := resolved, steps[0]
		resolved, steps = filepath.Join(parent, step), steps[1:]
		// A folder on the way tells of its own move, which spares the traffic of its parent.
		if len(steps) > 0 && guard(resolved, selfEvents, itself) == nil {
			continue
		}
		err := guard(filepath.Dir(resolved), entryEvents, filepath.Base(resolved))
		if err != nil && !namesNothing(err) && !errors.Is(err, fs.ErrPermission) { // the periodic check covers that
			return "", g, err
		}
		target, err := reqs.Readlink(resolved).Run()
		if errors.Is(err, libuv.EINVAL) { // it is no link
			continue
		} else if err != nil {
			return "", g, err
		}
		links++
		if links > maxLinks {
			return "", g, libuv.ELOOP
		}
		resolved, steps = parent, slices.Concat(strings.FieldsFunc(target, isSeparator), steps)
		if filepath.IsAbs(target) {
			resolved = separator
		}
	}
	return resolved, g, nil
}

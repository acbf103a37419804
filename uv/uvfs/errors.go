package uvfs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/go-libuv/libuv"
)

// A refusal is a code with a better reason than the code's own text.
type refusal struct {
	code   libuv.Errno
	reason error
}

func refuse(code libuv.Errno, reason string) error { return refusal{code, errors.New(reason)} }

func (r refusal) Error() string   { return r.reason.Error() }
func (r refusal) Unwrap() []error { return []error{r.code, r.reason} }

var (
	errClosed error = refusal{libuv.EBADF, fs.ErrClosed}
	// errAbandoned ends an operation that would have had to wait for a file that is closing.
	errAbandoned      = error(refusal{libuv.EBADF, fmt.Errorf("%w", fs.ErrClosed)})
	errNegativeOffset = refuse(libuv.EINVAL, "negative offset")
	errNegativeLength = refuse(libuv.EINVAL, "negative length")
)

// bare strips the thin layer's operation and path from err.
func bare(err error) error {
	switch e, ok := errors.AsType[*libuv.Error](err); {
	case !ok:
		return err
	case e.Cause != nil:
		return refusal{e.Code, e.Cause}
	default:
		return e.Code
	}
}

// pathError leaves nil, the end of a file and its own results as they are.
func pathError(op, name string, err error) error {
	if _, described := err.(*fs.PathError); described || err == nil || err == io.EOF { //nolint:errorlint // nothing here wraps them
		return err
	}
	return &fs.PathError{Op: op, Path: name, Err: bare(err)}
}

func linkError(op, oldName, newName string, err error) error {
	if err == nil {
		return nil
	}
	return &os.LinkError{Op: op, Old: oldName, New: newName, Err: bare(err)}
}

// fromSystem is for the few calls that libuv lacks.
func fromSystem(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return libuv.ErrnoOf(errno)
	}
	return err
}

func errorOf(status libuv.Errno) error {
	if status < 0 {
		return status
	}
	return nil
}

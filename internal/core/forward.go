package core

import "github.com/go-libuv/libuv/internal/uverr"

// These have moved to package uverr.
var (
	Err               = uverr.Err
	Refuse            = uverr.Refuse
	At                = uverr.At
	Unsupported       = uverr.Unsupported
	Require           = uverr.Require
	Must              = uverr.Must
	ErrnoOf           = uverr.ErrnoOf
	ErrClosed         = uverr.ErrClosed
	ErrNilCallback    = uverr.ErrNilCallback
	ErrNilContext     = uverr.ErrNilContext
	ErrZeroValue      = uverr.ErrZeroValue
	ErrRunning        = uverr.ErrRunning
	ErrWrongGoroutine = uverr.ErrWrongGoroutine
	ErrGoexit         = uverr.ErrGoexit
)

// So have these.
type (
	Error = uverr.Error
	Errno = uverr.Errno
)

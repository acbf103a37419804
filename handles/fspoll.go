package handles

// #include "uv.h"
import "C"

import (
	"cmp"
	"io/fs"
	"math"
	"time"
	"unsafe"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/pool"
	"github.com/go-libuv/libuv/internal/uverr"
)

// FSPoll is a uv_fs_poll_t: it finds changes to a file by repeated stats on the
// pool, and so works where [FSEvent] does not.
type FSPoll struct {
	handle
	// libuv asserts if a handle is restarted during its stat. So this one is never
	// started, and each start makes a new watcher.
	watcher *statWatcher
}

// A statWatcher is the hidden uv_fs_poll_t that does the work of a started FSPoll.
type statWatcher struct {
	handle
	path     string
	onChange func(previous, current fs.FileInfo, err error)
}

func initFSPoll(loop *C.uv_loop_t, h unsafe.Pointer) C.int {
	return C.uv_fs_poll_init(loop, (*C.uv_fs_poll_t)(h))
}

// NewFSPoll wraps uv_fs_poll_init.
func NewFSPoll(loop *libuv.Loop) (*FSPoll, error) {
	p := new(FSPoll)
	return opened(p, p.open(loop, "uv_fs_poll_init", libuv.FSPollHandle, p, initFSPoll))
}

// Start wraps uv_fs_poll_start. It does nothing if the handle is active.
//
// onChange, unless it is nil, runs when the file has changed, or once when its stat
// begins to fail. previous is nil if the file has not been seen, and current is nil
// with an error. Each stat keeps the loop alive, even if the handle is unreferenced.
func (p *FSPoll) Start(path string, interval time.Duration, onChange func(previous, current fs.FileInfo, err error)) error {
	const op = "uv_fs_poll_start"
	if interval < 0 || milliseconds(interval) > math.MaxUint32 {
		return uverr.Refuse(op, errOutOfRange)
	}
	err := pool.Start(op)
	if err != nil {
		return err
	}
	refusal := p.doWithText(op, path, func(text *C.char) C.int {
		if p.watcher != nil {
			return 0
		}
		started := &statWatcher{path: path, onChange: onChange}
		started.object.Hidden = true
		err = started.open(p.Loop(), op, libuv.FSPollHandle, started, initFSPoll)
		if err != nil {
			return 0
		}
		p.watcher = started
		p.afterRef()
		status := C.uv_fs_poll_start(started.fsPoll(), C.uv_fs_poll_cb(C.gouv_on_fs_poll), text, C.uint(milliseconds(interval)))
		if status < 0 {
			p.beforeClose()
		}
		return status
	})
	return cmp.Or(refusal, err)
}

// Stop wraps uv_fs_poll_stop.
func (p *FSPoll) Stop() error {
	return p.do("uv_fs_poll_stop", func() C.int {
		p.beforeClose()
		return 0
	})
}

func (p *FSPoll) beforeClose() {
	if p.watcher != nil {
		uverr.Must(p.watcher.Close(nil)) // the loop's teardown may have got there first
		p.watcher = nil
	}
}

// Path wraps uv_fs_poll_getpath. A stopped handle gives [libuv.EINVAL].
func (p *FSPoll) Path() (string, error) {
	return p.text("uv_fs_poll_getpath", func(buffer *C.char, size *C.size_t) C.int {
		if p.watcher == nil {
			return C.UV_EINVAL
		}
		return C.uv_fs_poll_getpath(p.watcher.fsPoll(), buffer, size)
	})
}

// IsActive wraps uv_is_active: it reports whether the handle is started.
func (p *FSPoll) IsActive() (active bool) {
	p.inspect("uv_is_active", func() { active = p.watcher != nil })
	return active
}

func (p *FSPoll) afterRef() {
	if p.watcher != nil {
		core.SetRef(p.watcher, p.HasRef())
	}
}

func (p *statWatcher) fsPoll() *C.uv_fs_poll_t { return (*C.uv_fs_poll_t)(p.object.Ptr()) }

func (p *statWatcher) beforeClose() { C.uv_fs_poll_stop(p.fsPoll()) }

func (p *statWatcher) event(event core.Event) {
	if p.onChange == nil {
		return
	}
	p.onChange(p.info(event.Data), p.info(event.Extra), uverr.Err("uv_fs_poll_start", p.path, event.Status))
}

// info returns nil for the zeroes that libuv passes in place of a stat.
func (p *statWatcher) info(stat unsafe.Pointer) fs.FileInfo {
	if (*C.uv_stat_t)(stat).st_mode == 0 {
		return nil
	}
	return native.FileInfo(p.path, stat)
}

package uv

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-libuv/libuv/internal/stacks"
)

// A callback that has not returned is looked at twice, this many checks apart, and is
// reported if it is parked in the same place both times.
const checksBetweenLooks = 5

// checkPeriod is a variable for the tests.
var checkPeriod = time.Second

// A watchdog reports a callback that is parked on a lock, a channel or one of Go's
// sockets, since cgo turns Go's own deadlock detector off. Its timer runs only while
// the loop calls back, so an idle loop has none.
type watchdog struct {
	entries uint64        // how often the loop has entered users' code
	running atomic.Uint64 // entries while it is there, and otherwise zero
	armed   atomic.Bool

	mu         sync.Mutex
	timer      *time.Timer
	stopped    bool
	coroutines map[int64]struct{} // the goroutine ids of the loop's tasks
	seen       uint64             // running, at the last check
	checks     int                // in a row that saw the same
	parked     stacks.Stack       // at the last look
	reported   bool
}

func (w *watchdog) enter(l *Loop) {
	w.entries++
	w.running.Store(w.entries)
	if !w.armed.Load() {
		w.arm(l)
	}
}

func (w *watchdog) leave() { w.running.Store(0) }

func (w *watchdog) arm(l *Loop) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.armed.Store(true)
	if w.timer == nil {
		w.timer = time.AfterFunc(checkPeriod, func() { w.check(l) })
	} else {
		w.timer.Reset(checkPeriod)
	}
}

func (w *watchdog) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopped = true
	w.timer.Stop()
}

func (w *watchdog) addCoroutine(goroutine int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.coroutines == nil {
		w.coroutines = map[int64]struct{}{}
	}
	w.coroutines[goroutine] = struct{}{}
}

func (w *watchdog) removeCoroutine(goroutine int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.coroutines, goroutine)
}

func (w *watchdog) check(l *Loop) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.armed.Store(false) // first, so that a callback that begins now is seen or arms it
	running := w.running.Load()
	if running == 0 || w.stopped {
		return
	}
	w.armed.Store(true)
	w.timer.Reset(checkPeriod)
	if running != w.seen {
		w.seen, w.checks, w.parked, w.reported = running, 0, "", false
		return
	}
	w.checks++
	if w.checks%checksBetweenLooks == 0 && !w.reported {
		w.look(l)
	}
}

func (w *watchdog) look(l *Loop) {
	dump, _ := stacks.All()
	blocker := stacks.Running(dump, (*inside)(l))
	earlier := w.parked
	w.parked = ""
	if dump[blocker].IsParked() {
		w.parked = dump[blocker].Frames()
	}
	if w.parked != "" && w.parked == earlier {
		w.reported = true
		go reportBlocked(time.Duration(w.checks)*checkPeriod, dump[blocker], w.suspendedTasks(dump, blocker))
	}
}

// suspendedTasks lists the places where tasks await, the commonest first.
func (w *watchdog) suspendedTasks(dump map[int64]stacks.Stack, blocker int64) string {
	tasksAt := map[string]int{}
	for goroutine := range w.coroutines {
		if place, found := dump[goroutine].UsersFrame(); found && goroutine != blocker {
			tasksAt[place.String()]++
		}
	}
	places := slices.SortedFunc(maps.Keys(tasksAt), func(a, b string) int {
		return cmp.Or(tasksAt[b]-tasksAt[a], strings.Compare(a, b))
	})
	var list strings.Builder
	for _, place := range places {
		fmt.Fprintf(&list, "%d at %s\n", tasksAt[place], place)
	}
	return list.String()
}

const blockedMessage = "uv: a callback has blocked the loop, and may be deadlocked; " +
	"move the call to uv.Go, or use uv.Mutex, uv.Recv or Task.Wait"

// reportBlocked turns to standard error if the logger hangs too: its lock may be the
// one that is held, or its writer may need the loop.
func reportBlocked(d time.Duration, stack stacks.Stack, tasks string) {
	defer time.AfterFunc(time.Second, func() {
		fmt.Fprintf(os.Stderr, "%s\n\n%s\n\nSuspended tasks:\n%s", blockedMessage, stack, tasks)
	}).Stop()
	slog.Error(blockedMessage, "duration", d, "stack", string(stack), "tasks", tasks)
}

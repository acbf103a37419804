package monitor

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/go-libuv/libuv/internal/probe"
	"github.com/go-libuv/libuv/internal/stacks"
	"github.com/go-libuv/libuv/uv"
)

// Watch starts a watchdog that logs a warning, to [slog.Default] if logger is nil:
//
//   - when the loop is blocked: one callback has run for threshold;
//   - when it is starved: the shorter callbacks of one iteration have run for
//     threshold between them, as an endless chain of ticks does.
//
// It logs from a goroutine of its own while the stall goes on, once for each such
// callback or iteration. The attributes are duration, iteration, phase, queue,
// callback, origin if that is tracked, and stack. The stack is left out if the
// stall ended first. Taking one stops the world, so the watchdog then takes none
// for a second per whole megabyte of all goroutines' traces.
//
// stop, and the end of the loop, wait for the logger, which therefore must not
// call stop or wait for the loop.
func Watch(l *uv.Loop, threshold time.Duration, logger *slog.Logger) (stop func(), err error) {
	const op = "monitor.Watch"
	if err := checkDuration(op, "threshold", threshold); err != nil {
		return nil, err
	}
	if err := l.Check(op); err != nil && !errors.Is(err, uv.ErrWrongGoroutine) {
		return nil, err
	}
	w := &watchdog{
		loop: probe.Of(l), threshold: threshold, logger: logger, epoch: time.Now(),
		stalls: make(chan stall, maxQueuedStalls), done: make(chan struct{}),
	}
	go w.run()
	stop, err = attach(op, l, w, nil)
	if err != nil {
		w.End()
	}
	return stop, err
}

// maxQueuedStalls is how many reports wait for a slow logger. Any more are only counted.
const maxQueuedStalls = 64

type watchdog struct {
	loop      probe.Loop
	threshold time.Duration
	logger    *slog.Logger
	epoch     time.Time // time.Since is cheaper than time.Now
	stalls    chan stall
	done      chan struct{}
	nextStack time.Time

	mu       sync.Mutex
	ended    bool
	callback probe.Callback // the latest
	serial   uint64         // of that callback
	running  bool
	began    time.Duration
	spent    time.Duration // by the iteration's callbacks that did not block
	dropped  int
	// What has been reported, of the callback and of the iteration.
	blocked, starved bool
}

type stall struct {
	callback probe.Callback
	serial   uint64
	duration time.Duration
	starved  bool
}

func (w *watchdog) Begin(callback probe.Callback) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Since(w.epoch)
	w.finish(now)
	if callback.Iteration != w.callback.Iteration {
		w.spent, w.starved = 0, false
	}
	w.callback, w.running, w.began, w.blocked = callback, !w.ended, now, false
	w.serial++
}

func (w *watchdog) Pause() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.running {
		w.finish(time.Since(w.epoch))
	}
}

func (w *watchdog) End() {
	w.mu.Lock()
	if !w.ended {
		w.finish(time.Since(w.epoch))
		w.ended = true
		close(w.stalls)
	}
	w.mu.Unlock()
	<-w.done
}

// finish ends the running callback, if there is one.
func (w *watchdog) finish(now time.Duration) {
	if !w.running {
		return
	}
	w.running = false
	w.checkBlocked(now)
	if w.blocked {
		return
	}
	w.spent += now - w.began
	if w.spent >= w.threshold && !w.starved {
		w.starved = true
		w.queueReport(w.spent, true)
	}
}

// checkBlocked marks a callback that has run too long, and queues one report of it.
func (w *watchdog) checkBlocked(now time.Duration) {
	if now-w.began >= w.threshold && !w.blocked {
		w.blocked = true
		w.queueReport(now-w.began, false)
	}
}

func (w *watchdog) queueReport(duration time.Duration, starved bool) {
	select {
	case w.stalls <- stall{w.callback, w.serial, duration, starved}:
	default:
		w.dropped++
	}
}

func (w *watchdog) run() {
	defer close(w.done)
	timer := time.NewTimer(w.threshold)
	defer timer.Stop()
	for {
		select {
		case <-timer.C:
			timer.Reset(w.checkRunning())
		case s, ok := <-w.stalls:
			if !ok {
				return
			}
			w.report(s)
		}
	}
}

// checkRunning checks the running callback, and returns how soon one could next turn out to
// block.
func (w *watchdog) checkRunning() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.running {
		return w.threshold
	}
	now := time.Since(w.epoch)
	w.checkBlocked(now)
	if w.blocked {
		return w.threshold
	}
	return w.began + w.threshold - now
}

func (w *watchdog) report(s stall) {
	message := "uv: a callback blocks the loop"
	if s.starved {
		message = "uv: callbacks starve the loop"
	}
	attributes := []slog.Attr{
		slog.Duration("duration", s.duration),
		slog.Uint64("iteration", s.callback.Iteration),
		slog.String("phase", s.callback.Phase.String()),
		slog.String("queue", s.callback.Queue.String()),
		slog.String("callback", s.callback.Source().String()),
	}
	if origin := s.callback.Origin; origin != nil {
		attributes = append(attributes, slog.String("origin", fileAndLine(*origin)))
	}
	if stack := w.stackOf(s); stack != "" {
		attributes = append(attributes, slog.String("stack", string(stack)))
	}
	if dropped := w.takeDropped(); dropped > 0 {
		attributes = append(attributes, slog.Int("dropped", dropped))
	}
	cmp.Or(w.logger, slog.Default()).LogAttrs(context.Background(), slog.LevelWarn, message, attributes...)
}

func (w *watchdog) takeDropped() (dropped int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	dropped, w.dropped = w.dropped, 0
	return dropped
}

// stackOf returns the stack of a stall, or nothing if that is over and another callback may be
// running.
func (w *watchdog) stackOf(s stall) stacks.Stack {
	if !w.isOngoing(s) || time.Now().Before(w.nextStack) {
		return ""
	}
	stack, size := stacks.OfLoop(w.loop)
	w.nextStack = time.Now().Add(time.Duration(size>>20) * time.Second)
	if !w.isOngoing(s) {
		return ""
	}
	if _, caught := stack.UsersFrame(); s.starved && !caught {
		// The callbacks are too short to be caught: their own frame is all that is known.
		if source := s.callback.Source(); source.IsUsers() {
			return stacks.Stack(source.Function + "(...)\n\t" + fileAndLine(source))
		}
	}
	return stack
}

func (w *watchdog) isOngoing(s stall) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if s.starved {
		return w.running && w.callback.Iteration == s.callback.Iteration
	}
	return w.running && w.serial == s.serial
}

package monitor

import (
	"fmt"
	"sync"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/core"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

// A Meter measures a loop's delay and utilisation. Any goroutine may use it, even
// while the loop is blocked and after it has ended. It is an [expvar.Var].
type Meter struct {
	resolution time.Duration
	detach     func()

	mu         sync.Mutex
	loop       *core.Loop // nil unless it is measuring
	ended      bool
	began      time.Time
	due        time.Time // of the next sample
	idleBefore time.Duration
	stats      Stats
}

// Measure starts a meter that samples the loop's delay at a resolution of whole
// milliseconds. Node's is 10 ms. A stall shows as up to that much shorter than it
// was, and each sample wakes the loop.
func Measure(l *uv.Loop, resolution time.Duration) (*Meter, error) {
	const op = "monitor.Measure"
	if err := checkDuration(op, "resolution", resolution); err != nil {
		return nil, err
	}
	m := &Meter{resolution: resolution.Truncate(time.Millisecond)}
	detach, err := attach(op, l, (*meterEnd)(m), func() func() { return m.start(l.Raw()) })
	if err != nil {
		return nil, err
	}
	m.detach = detach
	return m, nil
}

func checkDuration(op, name string, d time.Duration) error {
	if d < time.Millisecond {
		return uverr.Refuse(op, fmt.Errorf("a %s of %v is below 1ms", name, d))
	}
	return nil
}

func (m *Meter) start(raw *libuv.Loop) (undo func()) {
	loop := (*core.Loop)(raw)
	timer, err := handles.NewTimer(raw)
	uverr.Must(err) // fails only if memory has run out
	loop.Hide(timer)
	uverr.Must(raw.Configure(libuv.MeasureIdleTime))
	uverr.Must(raw.UpdateTime())
	uverr.Must(timer.Unref())
	uverr.Must(timer.Start(m.resolution, m.resolution, m.tick))

	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.ended {
		m.loop, m.began, m.idleBefore = loop, time.Now(), loop.IdleTime()
		m.due = m.began.Add(m.resolution)
	}
	return func() { uverr.Must(timer.Close(nil)) }
}

func (m *Meter) tick() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.loop != nil {
		m.sample()
	}
}

func (m *Meter) sample() {
	now := time.Now()
	for late := max(now.Sub(m.due), 0); late >= 0; late -= m.resolution {
		m.stats.Delay.record(late)
	}
	m.due = now.Add(m.resolution)
}

// update brings the figures up to now. If settle is set, a stall counts as over.
func (m *Meter) update(settle bool) {
	if settle && time.Now().After(m.due) {
		m.sample()
	}
	m.stats.Idle = m.loop.IdleTime() - m.idleBefore
	m.stats.Elapsed, m.stats.Overdue = time.Since(m.began), max(time.Since(m.due), 0)
}

// Stats returns the figures since [Measure]. For those of a period, see
// [Stats.Since].
func (m *Meter) Stats() Stats {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.loop != nil {
		m.update(m.loop.Owned())
	}
	stats := m.stats.Since(Stats{}) // a copy
	threads, pending := uv.PoolSize(), core.PoolLoad()
	stats.Pool = Pool{Threads: threads, Pending: pending, Queued: max(pending-threads, 0)}
	return stats
}

// String returns [Meter.Stats] as JSON.
func (m *Meter) String() string {
	text, _ := m.Stats().MarshalJSON() // its numbers are finite
	return string(text)
}

// Stop ends the measuring, as the end of the loop does. The figures stay as they
// are, but for the pool's.
func (m *Meter) Stop() {
	if m.detach != nil {
		m.detach()
	}
}

// meterEnd keeps End out of the Meter's own methods.
type meterEnd Meter

func (e *meterEnd) End() {
	m := (*Meter)(e)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.loop != nil {
		m.update(true)
	}
	m.loop, m.ended = nil, true
}

package uv

import (
	"testing"
	"time"
)

// SetCheckPeriod hurries the watchdog for one test.
func SetCheckPeriod(t *testing.T, period time.Duration) {
	usual := checkPeriod
	checkPeriod = period
	t.Cleanup(func() { checkPeriod = usual })
}

// WatchdogIsArmed reports whether the watchdog's timer is running.
func (l *Loop) WatchdogIsArmed() bool { return l.watchdog.armed.Load() }

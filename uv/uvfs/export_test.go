package uvfs

import (
	"testing"
	"time"
)

// LimitUnstated lowers the limit on what ReadFile reads past a file's stated size.
func LimitUnstated(t *testing.T, limit int64) {
	usual := maxUnstated
	maxUnstated = func() int64 { return limit }
	t.Cleanup(func() { maxUnstated = usual })
}

// LosePatience shortens how long the loop waits for a file that takes nothing.
func LosePatience(t *testing.T) {
	usual := patience
	patience = 20 * time.Millisecond
	t.Cleanup(func() { patience = usual })
}

// CheckOften shortens the time between a watcher's looks at its name.
func CheckOften(t *testing.T) {
	usual := checkInterval
	checkInterval = time.Millisecond
	t.Cleanup(func() { checkInterval = usual })
}

package uvfs

import "testing"

// LimitUnstated lowers the limit on what ReadFile reads past a file's stated size.
func LimitUnstated(t *testing.T, limit int64) {
	usual := maxUnstated
	maxUnstated = func() int64 { return limit }
	t.Cleanup(func() { maxUnstated = usual })
}

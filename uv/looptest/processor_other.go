//go:build !unix

package looptest

import "time"

// processorTime is not known here. Windows counts it in steps of 16 ms, which
// is too coarse for a short wait.
func processorTime() time.Duration { return 0 }

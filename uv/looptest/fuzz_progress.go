package looptest

import (
	"fmt"
	"io"
	"time"
)

// PrintProgress returns a function for [WithProgress] that writes a line to w
// once interval has passed, and then less and less often. So a short run says
// nothing, and a long one does not fill a log.
func PrintProgress(w io.Writer, interval time.Duration) func(Progress) {
	start := time.Now()
	next, longest := interval, 5*interval
	return func(p Progress) {
		elapsed := time.Since(start)
		if elapsed < next {
			return
		}
		next = elapsed + min(max(elapsed/4, interval), longest)
		if p.Shrinking {
			fmt.Fprintf(w, "%v: shrinking a difference, down to %d ops\n", elapsed.Round(time.Second), p.Ops)
		} else {
			fmt.Fprintf(w, "%v: %d of %d scenarios\n", elapsed.Round(time.Second), p.Done, p.Total)
		}
	}
}

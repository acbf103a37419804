package core

import "time"

// Setting a timer has Go's runtime open its own poller now. It would otherwise do so for the
// first timer, which may be the collector's, and end the process if no descriptor is free by
// then, as under load.
func init() { time.AfterFunc(time.Hour, func() {}).Stop() }

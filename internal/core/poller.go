package core

import "time"

// Go's runtime opens its own poller for its first timer, which may be one that the
// collector sets, and ends the process if no descriptor is free by then. A program
// whose I/O is all libuv's would reach that point only under load. So set one now.
func init() { time.AfterFunc(time.Hour, func() {}).Stop() }

package core

// Callback runs fn as a callback of its own, inside one of libuv's that has several
// events to deliver: its panic is uncaught, and its ticks and microtasks follow it. The
// loop must have a host.
func (l *Loop) Callback(fn func()) { l.host.AfterCallback(Try(fn)) }

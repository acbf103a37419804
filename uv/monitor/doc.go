// Package monitor looks inside a [uv.Loop].
//
//   - Why does it not exit? [Active] lists what keeps it alive, and with
//     [TrackOrigins] the line that created each.
//   - Is it keeping up? [Measure] gives its delay, its utilisation and the depth
//     of the pool's queue, ready for package expvar.
//   - What stalls it? [Watch] logs the callback that blocks or starves it.
//   - What ran when? [Trace] writes a timeline for Perfetto, and [Where] tells
//     a callback its iteration, phase and queue.
//
// Any goroutine may call these but Where, while the loop runs. None keeps a loop
// alive, and each stops when its loop ends.
package monitor

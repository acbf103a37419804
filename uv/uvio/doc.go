// Package uvio is Node's streams: what sockets, files, standard I/O and the pipes
// of child processes have in common.
//
// There are three ways to use a [Stream]:
//
//   - Events: [Stream.OnData] and [Stream.Send], which never wait.
//   - [Pipe], which moves one stream into another with backpressure.
//   - [Stream.Reader] and [Stream.Writer], for [io.Copy], [bufio.Scanner] and other
//     blocking-style code. They suspend the calling task, but for a file's Writer.
//     [Blocking.Write] says who waits.
//
// # Events
//
// A stream emits data until end, and finish once [Stream.End] has taken effect.
// When both directions are over it closes itself. An error closes it at once, and
// is never followed by end. Close is always the last event. The order, down to the
// tick, is that of Node's net.Socket.
//
// Each On method returns a function that removes the listener. All methods belong
// to the loop, except those of the Reader, the writers and [Blocking].
package uvio

// Package uvws is a WebSocket server and client on the loop, to RFC 6455.
//
// [Accept] answers a request of package uvhttp, and [Dial] connects to a server. Either
// gives a [Conn], whose messages can be taken in two ways:
//
//   - Events, as in npm's ws: [Conn.OnMessage], with [Conn.Pause] for backpressure.
//   - A task: [Conn.Messages] or [Conn.Receive], which read no faster than it takes.
//
// [Conn.Send] never waits, so it suits callbacks, tasks and broadcasts alike.
//
// The zero [Config] is safe. It refuses pages from other origins, limits messages in and the
// queue out, finds a vanished peer by pings, and ends a closing handshake that the peer does
// not. A peer's fault closes that connection and nothing else.
//
// A connection's events have the [uv.Local] values that were current at Accept or Dial.
package uvws

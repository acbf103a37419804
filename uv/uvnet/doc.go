// Package uvnet is Node's net, tls and dgram: TCP, Unix and UDP sockets on the loop.
//
// [Listen] and [Dial] give a [Socket], which is a [uvio.Stream]: use its events,
// [uvio.Pipe], or [Socket.Conn] in a task. [ListenTLS] and [DialTLS] give the same
// type, over crypto/tls.
//
// An error on a socket closes that socket and nothing else, whether or not anything
// listens for it, and is never reported as an end.
//
// Networks are "tcp", "tcp4", "tcp6", "unix", "udp", "udp4" and "udp6", and
// addresses are written as in package net, with a numeric port. Errors from the
// system are [*libuv.Error] values. As in package net, and unlike in Node, Nagle's
// algorithm is off.
package uvnet

// Package uvhttp is an HTTP/1.1 server and client on the loop, with the types of
// package net/http.
//
// # Server
//
// [Listen] runs a [Handler] as a task for each request, so it can await, and must not
// block. [OnLoop] and [OffLoop] take an existing [http.Handler].
//
// The writer implements [http.Flusher], [http.Hijacker] and the methods of
// [http.ResponseController]. It and the request's body can be used from any task or
// goroutine until the handler returns, and give errors after that. Only the handler's
// own tasks, goroutines and [io.Copy] wait for the client. What other tasks and plain
// callbacks write is queued, whole and in order.
//
// [NewEventStream] sends server-sent events, [ReplyStream] is a reply as the destination of
// a pipe, and [Upgrade] gives the socket to another protocol. [OnShutdown] tells a long-lived
// handler when to finish.
//
// # Client
//
// [Fetch] returns a promise. A [Transport] is an [http.RoundTripper] for an
// [http.Client] that is called from a task, or from another goroutine.
// [OffLoopTransport] and [Bridge] bring net/http's own client and server, with HTTP/2.
package uvhttp

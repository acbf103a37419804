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
// goroutine until the handler returns, and give errors after that. The writer also
// works in a plain callback, such as a timer's.
//
// # Client
//
// [Fetch] returns a promise. A [Transport] is an [http.RoundTripper] for an
// [http.Client] that is called from a task, or from another goroutine.
package uvhttp

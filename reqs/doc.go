// Package reqs has one type for each of libuv's requests, and sizes the thread
// pool that runs them.
//
// A function that starts a request either returns an error, or calls its
// callback exactly once, on the loop. The request keeps the loop alive until
// then. The rules of package libuv on goroutines apply.
package reqs

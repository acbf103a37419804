// Package reqs has one type for each of libuv's requests, and sizes the thread
// pool that runs them.
//
// A function that starts a request either returns an error, or calls its
// callback exactly once, on the loop. The request keeps the loop alive until
// then. The rules of package libuv on goroutines apply.
//
// # File operations
//
// A function such as [Stat] only describes an operation. Its Start method runs
// it on the pool, and its Run method runs it at once, without a loop:
//
//	reqs.Stat("go.mod").Start(loop, func(info fs.FileInfo, err error) { … })
//	info, err := reqs.Stat("go.mod").Run()
//
// A buffer belongs to its request from Start until the callback.
package reqs

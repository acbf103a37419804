// Package uvjs runs JavaScript on a [uv.Loop], with the goja engine and in Node's order.
//
// [Run] makes a loop for one script. [New] adds a [Runtime] to a loop that exists, which
// can have any number: each ends by itself, and an idle one costs only its memory.
//
// A script has Node's timers and immediates, queueMicrotask, process, console, Buffer, URL,
// AbortController and EventTarget, and can require timers, timers/promises, events,
// async_hooks and a little of util. [WithModule] adds modules in Go or JavaScript.
//
// # Order
//
// The script's timers, immediates and ticks take their places in the loop's queues, among
// those of Go and of other runtimes. Its promise jobs run together, as one of the loop's
// microtasks. A [uv.Local] follows the script through all of them, but not into the then
// method of a thenable.
//
// [Runtime.RunScript], [Runtime.Call] and [Runtime.Do] leave the ticks and jobs for the end
// of the present callback. A callback may also use the goja runtime directly, as when it
// calls the resolve function of [goja.Runtime.NewPromise]. Goja runs the promise jobs before
// such a call returns, so the call counts as a callback of its own, like one from C++ in
// Node: the script's ticks run, then its jobs, and then the Go code goes on. To make several
// calls count as one, put them in Do. A Go function that may be a promise's handler must
// call back through Do or Call, unless it is one of [Exports]: within a direct call there,
// goja would run later jobs out of turn.
//
// The runtime cannot see a direct call begin or end, so use Do where these things matter:
//
//   - Goja runs no jobs after a constructor, a getter or a setter. They run at the end of a
//     callback that has called [Runtime.VM]. Otherwise they may wait for the next call into
//     the script, or until the loop has run out of work.
//   - A task must not await inside a direct call. Nothing refuses that, and it corrupts goja.
//   - The end of a runtime interrupts one direct call, and one more after each call of VM.
//   - If the host itself interrupts a job of a direct call, later direct calls in that callback
//     may run their jobs before their ticks.
//
// # The end of a runtime
//
// process.exit, an error that nobody catches, and a panic in Go code that the script has
// called each end that runtime, and nothing else. So do [Runtime.Stop] and the context of
// [WithContext], which also interrupt a script that never yields. Until then such a script
// holds up its whole loop, so give a deadline to any that you do not trust.
// [Runtime.OnExit] tells the host. The script gets 'beforeExit' and 'exit' when the whole
// loop has run out of work.
//
// Recursion past 10,000 calls is a RangeError. Goja lets no catch clause see it, and if it
// happens in a promise job the runtime ends, as goja has dropped the other jobs.
//
// # What a script can reach
//
// By default a script reaches no file, network, environment or process, and can only print.
// [WithModuleFS] and the packages jsfs and jsfetch grant more.
//
// That limits what a script can do, but not what it can use up. Goja has no limit on memory,
// cannot interrupt a built-in function such as a regular expression's match, and can be made
// to overflow Go's stack, as by a Proxy that is its own prototype. Run the code of someone
// who may be hostile in a process of its own.
package uvjs

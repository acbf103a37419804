// Package core holds what loops, handles and requests share and users must
// not see: their state, the ownership check, and the guard that keeps a panic
// or a Goexit from tearing through C frames.
//
// A wrapper embeds an [Object], registers it with [Object.Open], and makes
// every later C call inside [Object.Do]. C reports back through [Dispatch].
package core

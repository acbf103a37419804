// Package soak keeps one loop under a mixed and hostile load, and checks that what it
// holds stays flat. "make soak" runs it for ten minutes. With a minute or more, it also
// broadcasts to 10,000 WebSockets, for which it needs as many descriptors.
package soak

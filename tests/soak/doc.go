// Package soak keeps one loop under a mixed and hostile load, and checks that what it
// holds stays flat. "make soak" runs it for ten minutes.
package soak

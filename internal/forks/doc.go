// Package forks makes C's fork cheap, whatever the size of Go's heap.
package forks

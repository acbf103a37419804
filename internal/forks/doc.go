// Package forks makes C's fork cheap in a program with a large heap.
package forks

//go:build !linux

package forks

// WithoutHeap calls fork.
func WithoutHeap(fork func()) { fork() }

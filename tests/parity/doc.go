// Package parity runs short programs written in both JavaScript and Go, which must
// print the same events in the same order.
package parity

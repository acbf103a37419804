//go:build !cgo

package core

// Without cgo the build must fail; this makes its first error say why.
var _ int = "go-libuv needs cgo: install a C compiler and set CGO_ENABLED=1"

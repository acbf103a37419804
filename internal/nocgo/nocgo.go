//go:build !cgo

// Package nocgo fails the build, and says why. A cgo package imports it when cgo is off, so
// that Go stops here and does not list each name that the package then lacks.
package nocgo

var _ int = "go-libuv needs cgo: install a C compiler and set CGO_ENABLED=1"

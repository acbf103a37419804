//go:build !cgo

package native

import _ "github.com/go-libuv/libuv/internal/nocgo" // says why the build fails

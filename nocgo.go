//go:build !cgo

package libuv

import _ "github.com/go-libuv/libuv/internal/nocgo" // says why the build fails

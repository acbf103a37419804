//go:build !cgo

package pool

import _ "github.com/go-libuv/libuv/internal/nocgo" // says why the build fails

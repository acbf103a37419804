//go:build !cgo

package filejob

import _ "github.com/go-libuv/libuv/internal/nocgo" // says why the build fails

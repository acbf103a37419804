//go:build !cgo

package uverr

import _ "github.com/go-libuv/libuv/internal/nocgo" // says why the build fails

//go:build !cgo

package core

import _ "github.com/go-libuv/libuv/internal/nocgo" // says why the build fails

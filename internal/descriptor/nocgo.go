//go:build !cgo

package descriptor

import _ "github.com/go-libuv/libuv/internal/nocgo" // says why the build fails

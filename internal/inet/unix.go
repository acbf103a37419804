package inet

import (
	"net"
	"runtime"
	"strings"

	"github.com/go-libuv/libuv/handles"
)

// Unix is the network of Unix stream sockets.
const Unix = "unix"

// PipeName returns libuv's name for a Unix address. Linux's abstract names begin with a
// NUL there, and with an @ in package net.
func PipeName(address string) string { return swapAbstractMark(address, "@", "\x00") }

// UnixAddr returns one of a pipe's names as an address.
func UnixAddr(handle handles.Stream, nameOf func(*handles.Pipe) (string, error)) net.Addr {
	address := &net.UnixAddr{Net: Unix}
	if pipe, ok := handle.(*handles.Pipe); ok {
		name, _ := nameOf(pipe)
		address.Name = swapAbstractMark(name, "\x00", "@")
	}
	return address
}

func swapAbstractMark(name, from, to string) string {
	if rest, abstract := strings.CutPrefix(name, from); abstract && runtime.GOOS == "linux" {
		return to + rest
	}
	return name
}

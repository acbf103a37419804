package uvnet

import (
	"cmp"
	"errors"
	"io"
	"net"

	"github.com/go-libuv/libuv/internal/inet"
	"github.com/go-libuv/libuv/internal/offloop"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

var errNilConn = errors.New("nil connection")

// WrapConn makes a socket of a connection that blocks, such as a [net.Conn] of package net's.
// Its reads and writes run on goroutines, so it costs more than a socket of the loop's own,
// and its Handle is nil. End calls conn's CloseWrite, if it has one. The socket will close conn.
func WrapConn(l *uv.Loop, conn io.ReadWriteCloser) (*Socket, error) {
	const op = "uvnet.WrapConn"
	if err := l.Check(op); err != nil {
		return nil, err
	}
	if conn == nil {
		return nil, uverr.Refuse(op, errNilConn)
	}
	ends := offloop.Ends{Reader: conn, Writer: conn, Close: conn.Close}
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		ends.CloseWrite = half.CloseWrite
	}
	s := &Socket{Stream: offloop.NewStream(l, ends, false)}
	if known, ok := conn.(net.Conn); ok {
		var unknown net.Addr = &net.UnixAddr{Net: inet.Unix} // as for a conn that has no such methods
		s.plain.wrapped = &addresses{cmp.Or(known.LocalAddr(), unknown), cmp.Or(known.RemoteAddr(), unknown)}
	}
	return s, nil
}

// addresses are those of a wrapped connection.
type addresses struct{ local, remote net.Addr }

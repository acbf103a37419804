package uvnet_test

import (
	"context"
	"io"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

func TestAWrappedConnSendsWhatItTookBeforeClose(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		near, far := net.Pipe() // which has no buffer
		socket := testkit.Must(uvnet.WrapConn(l, near))
		assert.Nil(t, socket.Handle())
		assert.Equal(t, near.LocalAddr(), socket.LocalAddr())
		assert.Error(t, socket.SetNoDelay(true))
		testkit.Must(socket.Send([]byte("one ")))
		testkit.Must(socket.Send([]byte("two")))
		socket.Close()
		got := uv.Go(l, func(context.Context) ([]byte, error) { return io.ReadAll(far) })
		assert.Equal(t, "one two", string(testkit.Must(got.Await(tk))))
		assert.Error(t, testkit.ErrorOf(uvnet.WrapConn(l, nil)))
	})
}

func TestAWrappedConnPushesBackAndClosesWithItsLoop(t *testing.T) {
	near, far := net.Pipe()
	var id uv.Local[int]
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		var socket *uvnet.Socket
		id.Run(l, 7, func() { socket = testkit.Must(uvnet.WrapConn(l, near)) })
		data := testkit.Noise(1 << 20)
		assert.False(t, testkit.Must(socket.Send(data)))
		go func() { _, _ = io.Copy(far, far) }()
		var echoed []byte
		all, r := uv.WithResolvers[int](l)
		socket.OnData(func(p []byte) {
			echoed = append(echoed, p...)
			if value, _ := id.Get(l); len(echoed) == len(data) {
				r.Resolve(value)
			}
		})
		assert.Equal(t, 7, testkit.Must(all.Await(tk)))
		assert.Equal(t, data, echoed)
		socket.Unref()
	})
	assert.ErrorIs(t, testkit.ErrorOf(far.Read(make([]byte, 1))), io.EOF)
}

func TestALoopStopsWhileAWrappedConnIsStuckInAWrite(t *testing.T) {
	testkit.NoLeaks(t)
	near, far := net.Pipe()
	defer far.Close()
	assert.NoError(t, uv.Run(func(l *uv.Loop) {
		testkit.Must(testkit.Must(uvnet.WrapConn(l, near)).Send([]byte("never read")))
		l.SetImmediate(l.Stop)
	}))
}

// unaddressed is a connection with no addresses, as some tunnels and test doubles are.
type unaddressed struct{ net.Conn }

func (unaddressed) LocalAddr() net.Addr  { return nil }
func (unaddressed) RemoteAddr() net.Addr { return nil }

func TestAWrappedConnWithNoAddressReportsItsErrors(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		near, far := net.Pipe()
		defer far.Close()
		conn := testkit.Must(uvnet.WrapConn(l, unaddressed{near})).Conn()
		assert.Empty(t, conn.RemoteAddr().String())
		assert.NoError(t, conn.Close())
		assert.ErrorIs(t, testkit.ErrorOf(conn.Write([]byte("late"))), net.ErrClosed)
	})
}

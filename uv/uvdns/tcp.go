package uvdns

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

const lengthPrefix = 2

var errHungUp = fmt.Errorf("%w: the server closed the connection before its end", ErrMalformed)

// tcpTransport has a connection for each attempt, as many servers take no more.
type tcpTransport struct {
	lane    *lane
	sockets int
}

func (t *tcpTransport) ready() bool { return t.sockets < maxSockets }

func (t *tcpTransport) send(a *attempt) {
	ctx, cancel := context.WithCancel(context.Background())
	a.id, a.hangUp = randomID(), cancel
	message := appendQuery(make([]byte, lengthPrefix), a.id, &a.query.question, a.edns)
	binary.BigEndian.PutUint16(message, uint16(len(message)-lengthPrefix))

	t.sockets++
	exchanged := uv.Async(t.lane.client.loop, func(task *uv.Task) ([]byte, error) {
		return exchange(ctx, task, t.lane.server.String(), message)
	})
	uv.Handle(exchanged, func(reply []byte, err error, _ uv.Resolver[struct{}]) {
		switch t.sockets--; {
		case a.query == nil:
			t.lane.advance()
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			a.conclude(nil, errHungUp)
		case err != nil:
			a.conclude(nil, err)
		default:
			t.lane.replies++
			a.conclude(readReply(reply, a.id, &a.query.question))
		}
	})
}

func exchange(ctx context.Context, task *uv.Task, server string, message []byte) ([]byte, error) {
	socket, err := uvnet.Dialer{}.Dial(ctx, task.Loop(), "tcp", server).Await(task)
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	defer module.Watch(ctx, task.Loop(), socket.CloseWithError)()
	if _, err := socket.Send(message); err != nil {
		return nil, err
	}
	var length uint16
	if err := binary.Read(socket.Reader(), binary.BigEndian, &length); err != nil {
		return nil, err
	}
	reply := make([]byte, length)
	_, err = io.ReadFull(socket.Reader(), reply)
	return reply, err
}

package uvdns

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

const (
	lengthPrefix = 2
	// idleTimeout is how long a connection waits for another attempt. It is short, as some
	// servers attend to one connection at a time.
	idleTimeout = 10 * time.Millisecond
)

var errHungUp = fmt.Errorf("%w: the server closed the connection before its end", ErrMalformed)

// tcpTransport has one attempt at a time on each connection, so that none waits behind a
// slow one.
type tcpTransport struct {
	queue *queue
	busy  int
	idle  []idleSocket // newest last
}

type idleSocket struct {
	socket *uvnet.Socket
	closer *uv.Timer
}

func (t *tcpTransport) ready() bool { return t.busy < maxSockets }

func (t *tcpTransport) send(a *attempt) {
	l := t.queue.client.loop
	ctx, cancel := l.WithCancel(context.Background())
	a.id, a.release = randomID(), cancel
	x := &exchange{socket: t.takeIdle(), id: a.id, question: a.query.question, limit: a.timer}
	x.message = appendQuery(make([]byte, lengthPrefix), a.id, x.question, a.edns)
	binary.BigEndian.PutUint16(x.message, uint16(len(x.message)-lengthPrefix))

	t.busy++
	exchanged := uv.Async(l, func(task *uv.Task) ([]record, error) { return x.run(ctx, task, t.queue.route) })
	exchanged.OnSettled(func(records []record, err error) {
		t.busy--
		if a.query == nil {
			x.hangUp()
			t.queue.advance()
			return
		}
		if x.socket != nil {
			t.queue.replies++
			t.idle = append(t.idle, idleSocket{x.socket, l.SetTimeout(idleTimeout, x.socket.Close)})
		}
		a.conclude(records, err)
	})
}

// takeIdle returns nil if no connection is left.
func (t *tcpTransport) takeIdle() *uvnet.Socket {
	for len(t.idle) > 0 {
		newest := t.idle[len(t.idle)-1]
		t.idle = t.idle[:len(t.idle)-1]
		open := newest.closer.Stop()
		if open {
			return newest.socket
		}
	}
	return nil
}

func (t *tcpTransport) close() {
	for socket := t.takeIdle(); socket != nil; socket = t.takeIdle() {
		socket.Close()
	}
}

// An exchange is a message and its reply.
type exchange struct {
	socket   *uvnet.Socket // afterwards, nil unless it has brought the reply
	id       uint16
	question question
	message  []byte
	limit    *look.Timer
}

// run asks on the idle connection, if it has one, and otherwise on a new one. A failure on the
// first does not count, as many servers take one query on each connection.
func (x *exchange) run(ctx context.Context, task *uv.Task, to route) (records []record, err error) {
	if x.socket != nil {
		records, err = x.ask(ctx)
		x.limit.Progress()
		if x.socket != nil {
			return records, err
		}
	}
	x.socket, err = uvnet.Dialer{}.Dial(ctx, task.Loop(), "tcp", to.server.String()).Await(task)
	if err != nil {
		return nil, err
	}
	x.limit.Progress()
	return x.ask(ctx)
}

func (x *exchange) ask(ctx context.Context) ([]record, error) {
	defer x.socket.Loop().OnDone(ctx, x.socket.CloseWithError)()
	reply, err := roundTrip(x.socket, x.message)
	if err != nil {
		x.hangUp()
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = errHungUp
		}
		return nil, err
	}
	records, err := readReply(reply, x.id, x.question)
	if errors.Is(err, errUnrelated) {
		x.hangUp()
	}
	return records, err
}

func (x *exchange) hangUp() {
	if x.socket != nil {
		x.socket.Close()
		x.socket = nil
	}
}

func roundTrip(socket *uvnet.Socket, message []byte) ([]byte, error) {
	if _, err := socket.Send(message); err != nil {
		return nil, err
	}
	var length uint16
	if err := binary.Read(socket.Reader(), binary.BigEndian, &length); err != nil {
		return nil, err
	}
	reply := make([]byte, length)
	_, err := io.ReadFull(socket.Reader(), reply)
	return reply, err
}

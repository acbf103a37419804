package uvws_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/gobwas/ws"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvtest"
	"github.com/go-libuv/libuv/uv/uvws"
)

const anyPort = "127.0.0.1:0"

var background = context.Background()

// startLoop returns a loop whose clock only [advance] moves, so that no timeout depends on
// how busy the machine is.
func startLoop(t *testing.T) *uv.Loop {
	testkit.NoLeaks(t)
	l := testkit.Must(uv.Start(uvtest.ManualTime()))
	t.Cleanup(func() {
		l.Stop()
		require.NoError(t, l.Wait())
	})
	return l
}

func on(l *uv.Loop, body func(tk *uv.Task)) {
	testkit.On(l, func(tk *uv.Task) bool {
		body(tk)
		return true
	})
}

// turns lets the loop poll and run its check phase a few times.
func turns(tk *uv.Task) {
	for range 4 {
		testkit.Must(uv.NewPromise(tk.Loop(), func(r uv.Resolver[int]) { tk.Loop().SetImmediate(func() { r.Resolve(0) }) }).Await(tk))
	}
}

func advance(l *uv.Loop, d time.Duration) {
	on(l, func(tk *uv.Task) {
		uvtest.Block(l, d)
		turns(tk)
	})
}

func listen(l *uv.Loop, h uvhttp.Handler, opts ...uvhttp.Option) *uvhttp.Server {
	return testkit.On(l, func(*uv.Task) *uvhttp.Server { return testkit.Must(uvhttp.Listen(l, anyPort, h, opts...)) })
}

const request = "GET / HTTP/1.1\r\nHost: example.test\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
	"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n"

// A peer is the other end of one of our connections, which a test drives frame by frame.
type peer struct {
	*net.TCPConn
	t      *testing.T
	reader *bufio.Reader
	masks  bool

	loop   *uv.Loop
	server *uvhttp.Server // nil if ours is the client
	ours   *uvws.Conn
	closed chan uvws.Status
}

func newPeer(t *testing.T, conn net.Conn) *peer {
	t.Cleanup(func() { _ = conn.Close() })
	return &peer{TCPConn: conn.(*net.TCPConn), t: t, reader: bufio.NewReader(conn), closed: make(chan uvws.Status, 2)}
}

func dialRaw(t *testing.T, server *uvhttp.Server) *peer {
	p := newPeer(t, testkit.Must(net.Dial("tcp", server.Addr().String())))
	p.masks, p.server = true, server
	return p
}

func (p *peer) response() *http.Response { return testkit.Must(http.ReadResponse(p.reader, nil)) }

// A use is what a program does with a new connection, in the task that got it.
type use func(tk *uv.Task, c *uvws.Conn)

func idle(*uv.Task, *uvws.Conn) {}

func echoByEvents(_ *uv.Task, c *uvws.Conn) {
	c.OnMessage(func(m uvws.Message) { _, _ = c.Send(m) })
}

func echoByIteration(tk *uv.Task, c *uvws.Conn) {
	for m, err := range c.Messages(background, tk) {
		if err == nil {
			_, _ = c.Send(m)
			_ = c.AwaitDrain(background, tk)
		}
	}
}

// An opener makes a connection of ours, and its peer. That sends early with the handshake.
type opener func(t *testing.T, config uvws.Config, use use, early ...frame) *peer

func openServer(t *testing.T, config uvws.Config, use use, early ...frame) *peer {
	l, opened, closed := startLoop(t), make(chan *uvws.Conn, 1), make(chan uvws.Status, 2)
	p := dialRaw(t, listen(l, func(tk *uv.Task, w http.ResponseWriter, r *http.Request) {
		c := testkit.Must(uvws.Accept(w, r, config))
		c.OnClose(func(status uvws.Status) { closed <- status })
		opened <- c
		use(tk, c)
	}))
	testkit.Must(p.Write(append([]byte(request+"\r\n"), p.encode(early...)...)))
	require.Equal(t, http.StatusSwitchingProtocols, p.response().StatusCode)
	p.loop, p.ours, p.closed = l, <-opened, closed
	return p
}

// rawServer returns its URL, and a function that takes the next client.
func rawServer(t *testing.T) (url string, accept func() *peer) {
	listener := testkit.Must(net.Listen("tcp", anyPort))
	t.Cleanup(func() { _ = listener.Close() })
	return "ws://" + listener.Addr().String(), func() *peer { return newPeer(t, testkit.Must(listener.Accept())) }
}

// switching reads a request, and returns it with the head of a 101 but for its last line.
func (p *peer) switching() (*http.Request, string) {
	r := testkit.Must(http.ReadRequest(p.reader))
	return r, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
		"Sec-WebSocket-Accept: " + uvws.AcceptValue(r.Header.Get("Sec-WebSocket-Key")) + "\r\n"
}

func openClient(t *testing.T, config uvws.Config, use use, early ...frame) *peer {
	l, opened, closed := startLoop(t), make(chan *uvws.Conn, 1), make(chan uvws.Status, 2)
	url, accept := rawServer(t)
	on(l, func(*uv.Task) {
		testkit.Task(l, func(tk *uv.Task) {
			c := testkit.Must(uvws.Dial(background, l, url, config).Await(tk))
			c.OnClose(func(status uvws.Status) { closed <- status })
			opened <- c
			use(tk, c)
		})
	})
	p := accept()
	_, head := p.switching()
	testkit.Must(p.Write(append([]byte(head+"\r\n"), p.encode(early...)...)))
	p.loop, p.ours, p.closed = l, <-opened, closed
	return p
}

func onBothSides(t *testing.T, test func(t *testing.T, open opener)) {
	t.Run("server", func(t *testing.T) { test(t, openServer) })
	t.Run("client", func(t *testing.T) { test(t, openClient) })
}

// A frame is final unless it has more.
type frame struct {
	op        ws.OpCode
	data      string
	more      bool
	rsv       byte
	wrongMask bool
	claims    int64 // a length, if it is not that of data
}

func text(data string) frame   { return frame{op: ws.OpText, data: data} }
func binary(data string) frame { return frame{op: ws.OpBinary, data: data} }
func rest(data string) frame   { return frame{op: ws.OpContinuation, data: data} }
func ping(data string) frame   { return frame{op: ws.OpPing, data: data} }
func pong(data string) frame   { return frame{op: ws.OpPong, data: data} }

func closeWith(code uvws.Code, reason string) frame {
	return frame{op: ws.OpClose, data: string([]byte{byte(code >> 8), byte(code)}) + reason}
}

func (f frame) unfinished() frame {
	f.more = true
	return f
}

func (f frame) claiming(length int64) frame {
	f.claims = length
	return f
}

func (p *peer) encode(frames ...frame) (encoded []byte) {
	for _, f := range frames {
		wire := ws.NewFrame(f.op, !f.more, []byte(f.data))
		if p.masks != f.wrongMask {
			wire = ws.MaskFrameInPlace(wire)
		}
		wire.Header.Rsv, wire.Header.Length = f.rsv, max(wire.Header.Length, f.claims)
		encoded = append(encoded, ws.MustCompileFrame(wire)...)
	}
	return encoded
}

func (p *peer) send(frames ...frame) { testkit.Must(p.Write(p.encode(frames...))) }

// next returns the next frame, or false at the end of the socket.
func (p *peer) next() (_ frame, ok bool) {
	header, err := ws.ReadHeader(p.reader)
	if errors.Is(err, io.EOF) {
		return frame{}, false
	}
	require.NoError(p.t, err)
	payload := make([]byte, header.Length)
	testkit.Must(io.ReadFull(p.reader, payload))
	ws.Cipher(payload, header.Mask, 0)
	return frame{op: header.OpCode, data: string(payload), more: !header.Fin, rsv: header.Rsv, wrongMask: header.Masked == p.masks}, true
}

func (p *peer) expect(frames ...frame) {
	p.t.Helper()
	for i, want := range frames {
		got, ok := p.next()
		require.True(p.t, ok && got == want, "frame %d: want %v %.80q, got %v %.80q", i, want.op, want.data, got.op, got.data)
	}
}

// expectEnd requires that our side has ended, ends this one, and returns how ours closed.
func (p *peer) expectEnd() uvws.Status {
	p.t.Helper()
	got, ok := p.next()
	require.False(p.t, ok, "an extra frame: %v %.80q", got.op, got.data)
	require.NoError(p.t, p.Close())
	return <-p.closed
}

// sync returns once our side has decoded all that was sent.
func (p *peer) sync() {
	p.t.Helper()
	p.send(ping("sync"))
	p.expect(pong("sync"))
}

// fill sends messages of 64 KiB until the system takes no more and that many bytes are queued.
func (p *peer) fill(queued int) (messages int) {
	on(p.loop, func(tk *uv.Task) {
		for data := make([]byte, 64<<10); p.ours.Buffered() < queued; turns(tk) {
			testkit.Must(p.ours.Send(uvws.Message{Data: data}))
			messages++
		}
	})
	return messages
}

var filler = binary(string(make([]byte, 64<<10)))

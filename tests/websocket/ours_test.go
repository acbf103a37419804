package websocket

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvws"
)

// Every pair of peers holds the same conversation, twice. The server picks the subprotocol
// "echo", greets, and echoes a text and a binary message of each size. The client pings if it
// can. The first time the client closes with 4000; the second it says "leave", and the server
// closes with 4001. peer.js has the same.
var sizes = []int{0, 1, 125, 126, 65_535, 65_536, 1 << 20}

const greeting, leave, farewell = "hello", "leave", "adieu, café"

func samples() (messages []uvws.Message) {
	for _, size := range sizes {
		messages = append(messages, uvws.Text(strings.Repeat("€", size/3)+strings.Repeat("x", size%3)), uvws.Message{Data: testkit.Noise(size)})
	}
	return messages
}

// A scheme is "ws" or "wss", and what the second needs.
type scheme struct {
	name string
	testkit.Identity
}

func (s scheme) secure() bool { return s.name == "wss" }

func overBothSchemes(t *testing.T, test func(t *testing.T, s scheme)) {
	for _, name := range []string{"ws", "wss"} {
		t.Run(name, func(t *testing.T) { test(t, scheme{name, testkit.NewIdentity(t)}) })
	}
}

// ourServer returns its URL, and a function that checks how both conversations ended.
func ourServer(t *testing.T, s scheme) (url string, check func()) {
	l, ended, pongs := testkit.StartLoop(t), make(chan uvws.Status, 2), make(chan string, 2)
	var options []uvhttp.Option
	if s.secure() {
		options = append(options, uvhttp.WithTLS(s.Server))
	}
	handler := func(_ *uv.Task, w http.ResponseWriter, r *http.Request) {
		c := testkit.Must(uvws.Accept(w, r, uvws.Config{Subprotocols: []string{"echo"}}))
		assert.NoError(t, c.Ping([]byte("ping")))
		testkit.Must(c.Send(uvws.Text(greeting)))
		c.OnMessage(func(m uvws.Message) {
			if string(m.Data) == leave {
				assert.NoError(t, c.Close(4001, farewell))
			} else {
				testkit.Must(c.Send(m))
			}
		})
		c.OnPong(func(data []byte) { pongs <- string(data) })
		c.OnClose(func(status uvws.Status) { ended <- status })
	}
	server := testkit.On(l, func(*uv.Task) *uvhttp.Server {
		return testkit.Must(uvhttp.Listen(l, "127.0.0.1:0", handler, options...))
	})
	return fmt.Sprint(s.name, "://", server.Addr()), func() {
		first, second := <-ended, <-ended
		if first.Code != 4000 {
			first, second = second, first
		}
		assert.Equal(t, uvws.Status{Code: 4000, Reason: farewell}, first)
		assert.Equal(t, uvws.Status{Code: 4001, Reason: second.Reason}, second)
		require.Len(t, pongs, 2)
		assert.Equal(t, "ping", <-pongs)
	}
}

func ourClient(t *testing.T, s scheme, url string) {
	ctx := context.Background()
	for _, code := range []uvws.Code{4000, 4001} {
		testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
			c := testkit.Must(uvws.Dial(ctx, l, url, uvws.Config{Subprotocols: []string{"other", "echo"}, TLS: s.Client}).Await(tk))
			assert.Equal(t, "echo", c.Subprotocol())
			assert.Equal(t, uvws.Text(greeting), testkit.Must(c.Receive(ctx, tk)))
			pong := ""
			c.OnPong(func(data []byte) { pong = string(data) })
			assert.NoError(t, c.Ping([]byte("ping")))
			for _, m := range samples() {
				testkit.Must(c.Send(m))
				echo := testkit.Must(c.Receive(ctx, tk))
				assert.True(t, echo.Text == m.Text && bytes.Equal(echo.Data, m.Data), "%d bytes", len(m.Data))
			}
			assert.Equal(t, "ping", pong)
			if code == 4000 {
				assert.NoError(t, c.Close(code, farewell))
			} else {
				testkit.Must(c.Send(uvws.Text(leave)))
			}
			assert.Equal(t, io.EOF, testkit.ErrorOf(c.Receive(ctx, tk)))
			assert.Equal(t, uvws.Status{Code: code, Reason: farewell}, c.Status())
		})
	}
}

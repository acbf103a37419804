//go:build unix

package uvnet_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// opensslServer is a peer that can send what crypto/tls never does after a handshake.
type opensslServer struct {
	addr   string
	input  io.Writer
	output *bufio.Reader
	cmd    *exec.Cmd
}

func startOpenSSL(t *testing.T, id testkit.Identity, version string) *opensslServer {
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip("needs openssl on PATH")
	}
	testkit.NoLeaks(t)
	cmd := exec.Command("openssl", "s_server", "-accept", anyPort, "-cert", id.CertFile, "-key", id.KeyFile, "-msg", version)
	s := &opensslServer{cmd: cmd, input: testkit.Must(cmd.StdinPipe()), output: bufio.NewReader(testkit.Must(cmd.StdoutPipe()))}
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	s.addr = strings.TrimPrefix(s.until("ACCEPT "), "ACCEPT ")
	return s
}

// until returns the next line of output that has text.
func (s *opensslServer) until(text string) string {
	for {
		if line := testkit.Must(s.output.ReadString('\n')); strings.Contains(line, text) {
			return strings.TrimSpace(line)
		}
	}
}

// await is until for a task.
func (s *opensslServer) await(tk *uv.Task, text string) {
	testkit.Must(uv.Go(tk.Loop(), func(context.Context) (string, error) { return s.until(text), nil }).Await(tk))
}

// say sends a line, or gives a command: r renegotiates, and K asks for a key update.
func (s *opensslServer) say(line string) { testkit.Must(io.WriteString(s.input, line+"\n")) }

func (s *opensslServer) dial(tk *uv.Task, config *tls.Config) *uvnet.Socket {
	socket := testkit.Must(uvnet.DialTLS(tk.Loop(), "tcp", s.addr, config).Await(tk))
	s.await(tk, "CIPHER is")
	return socket
}

// withRenegotiation calls during from the middle of each renegotiation.
func withRenegotiation(t *testing.T, during func(*opensslServer, *uvnet.Socket), body func(*uv.Task, *opensslServer, *uvnet.Socket)) {
	id := testkit.NewIdentity(t)
	server := startOpenSSL(t, id, "-tls1_2")
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		var socket *uvnet.Socket
		id.Client.Renegotiation = tls.RenegotiateFreelyAsClient
		id.Client.KeyLogWriter = writerFunc(func() {
			if socket != nil {
				l.QueueMicrotask(func() { during(server, socket) })
			}
		})
		socket = server.dial(tk, id.Client)
		body(tk, server, socket)
	})
}

type writerFunc func()

func (fn writerFunc) Write(p []byte) (int, error) { fn(); return len(p), nil }

func TestWritesWaitForARenegotiation(t *testing.T) {
	withRenegotiation(t, func(_ *opensslServer, socket *uvnet.Socket) {
		assert.True(t, socket.TLS().HandshakeComplete)
		testkit.Must(socket.Send([]byte("mean")))
		testkit.Must(socket.Send([]byte("while")))
		testkit.Must(socket.Send([]byte("\n")))
	}, func(tk *uv.Task, server *opensslServer, socket *uvnet.Socket) {
		defer socket.Close()
		lines := bufio.NewReader(socket.Reader())
		for range 3 {
			before := string(socket.TLS().TLSUnique)
			server.say("r")
			server.await(tk, "while")
			assert.NotEqual(t, before, string(socket.TLS().TLSUnique))
			server.say("afterwards")
			assert.Equal(t, "afterwards\n", testkit.Must(lines.ReadString('\n')))
		}
	})
}

func TestEndWaitsForARenegotiation(t *testing.T) {
	withRenegotiation(t, func(_ *opensslServer, socket *uvnet.Socket) { socket.End() },
		func(tk *uv.Task, server *opensslServer, socket *uvnet.Socket) {
			server.say("r")
			assert.NoError(t, closed(tk, socket))
			server.await(tk, "close_notify")
		})
}

func TestCloseInterruptsARenegotiation(t *testing.T) {
	withRenegotiation(t, func(_ *opensslServer, socket *uvnet.Socket) { socket.Close() },
		func(tk *uv.Task, server *opensslServer, socket *uvnet.Socket) {
			server.say("r")
			assert.NoError(t, closed(tk, socket))
		})
}

func TestALoopCanStopDuringARenegotiation(t *testing.T) {
	withRenegotiation(t, func(_ *opensslServer, socket *uvnet.Socket) { socket.Loop().Stop() },
		func(_ *uv.Task, server *opensslServer, _ *uvnet.Socket) { server.say("r") })
}

func TestAPeerThatLeavesDuringARenegotiationIsAnError(t *testing.T) {
	id := testkit.NewIdentity(t)
	id.Client.Renegotiation = tls.RenegotiateOnceAsClient
	server := startOpenSSL(t, id, "-tls1_2")
	testkit.RunTask(t, func(_ *uv.Loop, tk *uv.Task) {
		var socket *uvnet.Socket
		id.Client.KeyLogWriter = writerFunc(func() {
			if socket != nil {
				_, _ = server.cmd.Process.Kill(), server.cmd.Wait()
			}
		})
		socket = server.dial(tk, id.Client)
		server.say("r")
		assert.ErrorContains(t, closed(tk, socket), "TLS renegotiation with 127.0.0.1")
	})
}

func TestARenegotiationIsRefusedByDefault(t *testing.T) {
	id := testkit.NewIdentity(t)
	server := startOpenSSL(t, id, "-tls1_2")
	testkit.RunTask(t, func(_ *uv.Loop, tk *uv.Task) {
		socket := server.dial(tk, id.Client)
		server.say("r")
		assert.ErrorContains(t, closed(tk, socket), "no renegotiation")
	})
}

func TestAKeyUpdateThatCannotBeAnsweredLosesNoData(t *testing.T) {
	id := testkit.NewIdentity(t)
	server := startOpenSSL(t, id, "-tls1_3")
	testkit.RunTask(t, func(_ *uv.Loop, tk *uv.Task) {
		socket := server.dial(tk, id.Client)
		defer socket.Close()
		server.say("K")
		server.until("KeyUpdate")
		server.say("under the new key")
		server.until("InnerContent") // of that line
		socket.End()
		assert.Equal(t, "under the new key\n", testkit.Must(bufio.NewReader(socket.Reader()).ReadString('\n')))
	})
}

package handles_test

import (
	"net"
	"net/netip"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

var anyLoopbackPort = netip.MustParseAddrPort("127.0.0.1:0")

func must[T any](value T, err error) T { return testkit.Must(value, err) }

// A reader gathers what a stream reads.
type reader struct {
	data []byte
	end  testkit.Outcome
}

func read(t *testing.T, stream handles.Stream) *reader {
	r := new(reader)
	require.NoError(t, stream.ReadStart(func(p []byte, err error) {
		r.data = append(r.data, p...)
		if err != nil {
			r.end.Done(err)
		}
	}))
	return r
}

// expect runs the loop until as much has arrived as want has.
func (r *reader) expect(t *testing.T, loop *libuv.Loop, want string) {
	t.Helper()
	testkit.Until(t, loop, func() bool { return len(r.data) >= len(want) })
	assert.Equal(t, want, string(r.data))
	r.data = nil
}

// tcpServer listens on loopback, and appends each connection to accepted.
func tcpServer(t *testing.T, loop *libuv.Loop, accepted *[]*handles.TCP) *handles.TCP {
	server := must(handles.NewTCP(loop))
	require.NoError(t, server.Bind(anyLoopbackPort, 0))
	require.NoError(t, server.Listen(128, func(err error) {
		assert.NoError(t, err)
		client := must(handles.NewTCP(loop))
		assert.NoError(t, server.Accept(client))
		*accepted = append(*accepted, client)
	}))
	return server
}

func dial(t *testing.T, loop *libuv.Loop, address netip.AddrPort) (*handles.TCP, error) {
	var connected testkit.Outcome
	client := must(handles.NewTCP(loop))
	must(client.Connect(address, connected.Done))
	return client, connected.Await(t, loop)
}

func tcpPair(t *testing.T, loop *libuv.Loop) (a, b *handles.TCP) {
	var accepted []*handles.TCP
	server := tcpServer(t, loop, &accepted)
	a = must(dial(t, loop, must(server.LocalAddr())))
	testkit.Until(t, loop, func() bool { return len(accepted) > 0 })
	require.NoError(t, server.Close(nil))
	return a, accepted[0]
}

// adopt moves a file into a new pipe handle.
func adopt(t *testing.T, loop *libuv.Loop, file *os.File, ipc bool) *handles.Pipe {
	pipe := must(handles.NewPipe(loop, ipc))
	require.NoError(t, pipe.Open(file))
	require.NoError(t, file.Close())
	return pipe
}

// forEachStream runs a test on a writer and the reader at its other end.
func forEachStream(t *testing.T, test func(t *testing.T, loop *libuv.Loop, w, r handles.Stream)) {
	for name, connect := range map[string]func(*testing.T, *libuv.Loop) (w, r handles.Stream){
		"tcp":    func(t *testing.T, loop *libuv.Loop) (w, r handles.Stream) { return tcpPair(t, loop) },
		"socket": func(t *testing.T, loop *libuv.Loop) (w, r handles.Stream) { return socketPair(t, loop, false) },
		"pipe": func(t *testing.T, loop *libuv.Loop) (w, r handles.Stream) {
			readEnd, writeEnd, err := handles.PipePair()
			require.NoError(t, err)
			return adopt(t, loop, writeEnd, false), adopt(t, loop, readEnd, false)
		},
	} {
		t.Run(name, func(t *testing.T) {
			loop := testkit.NewLoop(t)
			w, r := connect(t, loop)
			test(t, loop, w, r)
		})
	}
}

// unusedPort returns an address that is bound, so that nobody else takes it, but
// refuses connections.
func unusedPort(t *testing.T, loop *libuv.Loop) netip.AddrPort {
	holder := must(handles.NewTCP(loop))
	require.NoError(t, holder.Bind(anyLoopbackPort, 0))
	return must(holder.LocalAddr())
}

func skipWithoutIPv6(t *testing.T) {
	probe, err := net.ListenUDP("udp6", &net.UDPAddr{IP: net.IPv6loopback})
	if err != nil {
		t.Skip("no IPv6 loopback: ", err)
	}
	require.NoError(t, probe.Close())
}

package uvhttp_test

import (
	"bufio"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

const anyPort = "127.0.0.1:0"

// A site is a server on a loop of its own, until the end of the test.
type site struct {
	*uvhttp.Server
	loop *uv.Loop
	log  *sharedText
}

func serve(t *testing.T, h uvhttp.Handler, opts ...uvhttp.Option) site {
	t.Helper()
	s := site{loop: testkit.StartLoop(t), log: new(sharedText)}
	opts = append(opts, uvhttp.WithLogger(slog.New(slog.NewTextHandler(s.log, nil))))
	s.Server = testkit.On(s.loop, func(*uv.Task) *uvhttp.Server { return testkit.Must(uvhttp.Listen(s.loop, anyPort, h, opts...)) })
	return s
}

func (s site) url(path string) string { return "http://" + s.Addr().String() + path }

type sharedText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *sharedText) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *sharedText) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// A rawClient writes requests by hand.
type rawClient struct {
	*net.TCPConn
	reader *bufio.Reader
}

func connect(t *testing.T, addr net.Addr, request string) rawClient {
	t.Helper()
	conn := testkit.Must(new(net.Dialer).DialContext(t.Context(), "tcp", addr.String()))
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(30*time.Second)))
	c := rawClient{conn.(*net.TCPConn), bufio.NewReader(conn)}
	c.send(request)
	return c
}

// send ignores errors, as the server may have answered and closed.
func (c rawClient) send(text string) { _, _ = io.WriteString(c, text) }

func (c rawClient) response() (*http.Response, string) {
	response := testkit.Must(http.ReadResponse(c.reader, nil))
	return response, bodyOf(response)
}

func (c rawClient) rest() string { return string(testkit.Must(io.ReadAll(c.reader))) }

func bodyOf(response *http.Response) string {
	defer response.Body.Close()
	return string(testkit.Must(io.ReadAll(response.Body)))
}

func get(path string) string { return "GET " + path + " HTTP/1.1\r\nHost: test\r\n\r\n" }

// goClient is net/http's client, with connections that last for the test.
func goClient(t *testing.T) *http.Client {
	transport := &http.Transport{}
	t.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: transport}
}

func say(w io.Writer, text string) { _, _ = io.WriteString(w, text) }

func hello(_ *uv.Task, w http.ResponseWriter, _ *http.Request) { say(w, "hello") }

func echo(w http.ResponseWriter, r *http.Request) {
	_ = http.NewResponseController(w).EnableFullDuplex()
	_, _ = io.Copy(w, r.Body)
}

// text has no repeats at a small distance, so that a lost or doubled piece shows.
func text(size int) string {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte('a' + (i+i/251+i/65521)%26)
	}
	return string(data)
}

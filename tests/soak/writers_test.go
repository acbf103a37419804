//go:build linux

package soak

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

var writersSeed = flag.Uint64("writers.seed", 0, "the first seed of the model of writers")

// Random writers share a socket or a reply while something goes wrong. What the peer gets must
// be their writes, whole and in order, and all of them unless an error says otherwise.
func TestWritersModel(t *testing.T) {
	testkit.NoLeaks(t)
	id, least, end := testkit.NewIdentity(t), uint64(150), time.Now().Add(*duration/5)
	id.Client.ServerName = "localhost"
	if testing.Short() {
		least, end = 40, time.Now()
	}
	noise := testkit.Noise(2 * largestWrite)
	for seed := *writersSeed; !t.Failed() && (seed < *writersSeed+least || time.Now().Before(end)); seed++ {
		random := rand.New(rand.NewPCG(seed, 0))
		m := &model{
			t: t, id: id, noise: noise, random: random, mishap: mishap(random.IntN(int(mishaps))),
			reply: random.IntN(2) == 0, secure: random.IntN(4) == 0, slow: random.IntN(2) == 0,
		}
		m.name = fmt.Sprintf("seed %d: reply %t, TLS %t, mishap %d", seed, m.reply, m.secure, m.mishap)
		m.run()
	}
}

type mishap int

const (
	nothing mishap = iota
	deadlinePasses
	contextEnds
	peerResets
	peerStalls
	socketCloses
	loopStops
	mishaps
)

const largestWrite = 1 << 20

type model struct {
	t                   *testing.T
	id                  testkit.Identity
	name                string
	noise               []byte
	random              *rand.Rand
	mishap              mishap
	reply, secure, slow bool

	socket     *uvnet.Socket
	blocking   *uvio.Blocking
	ctx        context.Context
	cancel     context.CancelFunc
	writers    []*writer
	goroutines sync.WaitGroup

	lock                     sync.Mutex // as a logger's or a middleware's
	lockTickets, loopTickets int
	mayQueue                 int // bytes from those who do not wait
}

func (m *model) run() {
	received, over := make(chan arrival, 1), make(chan struct{})
	defer time.AfterFunc(2*time.Minute, func() { panic("the loop never ended; " + m.name) }).Stop()
	require.NoError(m.t, uv.Run(func(l *uv.Loop) {
		m.ctx, m.cancel = l.WithCancel(context.Background())
		config := uvnet.ListenConfig{}
		if m.secure {
			config.TLS = m.id.Server
		}
		var server *uvnet.Server
		server = testkit.Must(config.Listen(l, "tcp", "127.0.0.1:0", func(s *uvnet.Socket) {
			server.Close()
			m.serve(l, s)
		}))
		random := rand.New(rand.NewPCG(m.random.Uint64(), 0))
		go func() { received <- m.bePeer(server.Addr(), random, over) }()
	}), m.name)
	close(over)
	m.goroutines.Wait()
	m.check(<-received)
}

func (m *model) serve(l *uv.Loop, s *uvnet.Socket) {
	m.socket = s
	require.NoError(m.t, syscall.SetsockoptInt(int(testkit.Must(s.Handle().Fileno())), syscall.SOL_SOCKET, syscall.SO_SNDBUF, 96<<10))
	stall := time.Hour
	if m.mishap == peerStalls {
		stall = 20 * time.Millisecond
	}
	if !m.reply {
		s.SetStallTimeout(stall)
		conn := s.Conn()
		m.blocking = s.Blocking()
		testkit.Task(l, func(tk *uv.Task) {
			m.writeAll(tk, conn, conn.SetWriteDeadline)
			_ = conn.Close()
		})
		return
	}
	testkit.Must(uvhttp.NewServer(l, func(tk *uv.Task, w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Connection", "close")
		w.(http.Flusher).Flush()
		m.writeAll(tk, w, http.NewResponseController(w).SetWriteDeadline)
	}, uvhttp.WithStallTimeout(stall))).Serve(s)
}

func (m *model) writeAll(tk *uv.Task, w io.Writer, setDeadline func(time.Time) error) {
	l := tk.Loop()
	defer l.SetTimeout(time.Duration(m.random.IntN(8))*time.Millisecond, func() {
		switch m.mishap { //nolint:exhaustive // the others are the peer's
		case deadlinePasses:
			_ = setDeadline(time.Now().Add(time.Duration(m.random.IntN(3)) * time.Millisecond))
		case contextEnds:
			m.cancel()
		case socketCloses:
			m.socket.CloseWithError(io.ErrClosedPipe)
		case loopStops:
			l.Stop()
		}
	}).Stop()
	var all []*uv.Promise[struct{}]
	for i := range 2 + m.random.IntN(6) {
		each := &writer{model: m, id: byte(i), to: w, kind: kind(m.random.IntN(int(kinds))), random: rand.New(rand.NewPCG(m.random.Uint64(), 0))}
		m.writers = append(m.writers, each)
		all = append(all, each.start(l))
	}
	testkit.Must(uv.All(l, all...).Await(tk))
}

type kind int

const (
	waitingTask kind = iota
	copyingTask
	lockingTask // a stranger to a reply, or the user of a socket's QueueWriter
	lockingCallback
	goroutine
	lockingGoroutine
	kinds
)

// A writer stops at its first error. Each of its writes starts with its id.
type writer struct {
	*model
	id     byte
	to     io.Writer
	kind   kind
	random *rand.Rand
	writes []write
}

type write struct {
	data                   []byte // less what an error said was not sent
	err                    error
	lockTicket, loopTicket int // its place among the writes under the lock, and those on the loop; or zero
}

func (w *writer) start(l *uv.Loop) *uv.Promise[struct{}] {
	done, r := uv.WithResolvers[struct{}](l)
	switch w.kind { //nolint:exhaustive // the others are tasks
	case lockingCallback:
		var timer *uv.Timer
		timer = l.SetInterval(time.Millisecond, func() {
			if !w.writeOne() {
				timer.Stop()
				r.Resolve(struct{}{})
			}
		})
	case goroutine, lockingGoroutine:
		release := l.Hold()
		w.goroutines.Go(func() {
			defer release()
			for w.writeOne() {
				time.Sleep(time.Duration(w.random.IntN(300)) * time.Microsecond)
			}
			r.Resolve(struct{}{})
		})
	default:
		return testkit.Task(l, func(tk *uv.Task) {
			if w.kind != waitingTask {
				tk.BeginLineage()
			}
			for w.writeOne() {
				if w.random.IntN(3) == 0 {
					testkit.Must(l.Sleep(0).Await(tk))
				}
			}
		})
	}
	return done
}

var errUnwound = errors.New("the write never returned")

func (w *writer) writeOne() (more bool) {
	locks, onLoop := w.kind == lockingTask || w.kind == lockingCallback || w.kind == lockingGoroutine, w.kind < goroutine
	largest := largestWrite
	if w.kind == copyingTask || w.kind == lockingGoroutine {
		largest = 64 << 10 // one read of the copy; and all that a goroutine may write under the loop's lock
	}
	size, from := 1+w.random.IntN(largest>>w.random.IntN(12)), w.random.IntN(largestWrite)
	record := write{data: append([]byte{w.id}, w.noise[from:from+size-1]...), err: errUnwound}
	if locks {
		w.lock.Lock()
		defer w.lock.Unlock()
		w.lockTickets++
		record.lockTicket = w.lockTickets
	}
	if onLoop {
		w.loopTickets++
		record.loopTicket = w.loopTickets
		w.checkMemory(size, locks)
	}
	defer func() { w.writes = append(w.writes, record) }()
	p := bytes.Clone(record.data)
	n, err := w.call(p)
	clear(p)
	record.err = err
	if !w.reply && !errors.Is(err, uv.ErrStopped) { // or else nothing follows, whatever was sent
		record.data = record.data[:n]
	}
	return err == nil && len(w.writes) < 24
}

func (w *writer) call(p []byte) (int, error) {
	switch {
	case w.kind == copyingTask:
		n, err := io.Copy(w.to, io.LimitReader(bytes.NewReader(p), largestWrite))
		return int(n), err
	case !w.reply && w.kind == lockingTask:
		return w.socket.QueueWriter().Write(p)
	case !w.reply:
		return w.blocking.WriteContext(w.ctx, p)
	}
	n, err := w.to.Write(p)
	if w.random.IntN(3) == 0 {
		w.to.(http.Flusher).Flush()
	}
	return n, err
}

func (m *model) checkMemory(size int, queued bool) {
	// The write that the device is busy with, and what goroutines may leave to a busy loop.
	const beside = largestWrite + 4<<20
	assert.LessOrEqual(m.t, m.socket.Buffered(), m.mayQueue+beside, m.name)
	if queued {
		m.mayQueue += size
	}
}

type arrival struct {
	data []byte
	err  error
}

func (m *model) bePeer(addr net.Addr, random *rand.Rand, over <-chan struct{}) (got arrival) {
	tcp := testkit.Must(net.DialTCP("tcp", nil, addr.(*net.TCPAddr)))
	defer tcp.Close()
	var conn io.ReadWriter = tcp
	if m.secure {
		secure := tls.Client(tcp, m.id.Client)
		assert.NoError(m.t, secure.HandshakeContext(m.t.Context()), m.name)
		conn = secure
	}
	var source io.Reader = conn
	if m.reply {
		testkit.Must(io.WriteString(conn, "GET / HTTP/1.1\r\nHost: test\r\n\r\n"))
		response, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // the connection is closed
		if err != nil {
			return arrival{err: err}
		}
		source = response.Body
	}
	patience, p := random.IntN(200_000), make([]byte, 100_000)
	for got.err == nil {
		switch {
		case len(got.data) >= patience && m.mishap == peerResets:
			return arrival{got.data, errors.Join(syscall.ECONNRESET, tcp.SetLinger(0))}
		case len(got.data) >= patience && m.mishap == peerStalls:
			<-over
		case m.slow:
			time.Sleep(time.Duration(random.IntN(500)) * time.Microsecond)
		}
		var n int
		n, got.err = source.Read(p[:1+random.IntN(len(p))])
		got.data = append(got.data, p[:n]...)
	}
	return got
}

func (m *model) check(got arrival) {
	t := m.t
	var last write
	for rest := got.data; len(rest) > 0; {
		require.Less(t, int(rest[0]), len(m.writers), "%s: a write is cut or mixed", m.name)
		w := m.writers[rest[0]]
		require.NotEmpty(t, w.writes, "%s: more arrived than was written", m.name)
		next := w.writes[0]
		n := min(len(next.data), len(rest))
		require.True(t, n > 0 && bytes.Equal(next.data[:n], rest[:n]), "%s: a write of kind %d is cut, mixed or lost", m.name, w.kind)
		require.True(t, next.lockTicket == 0 || next.lockTicket > last.lockTicket, "%s: writes under a lock changed places", m.name)
		require.True(t, next.loopTicket == 0 || next.loopTicket > last.loopTicket, "%s: the loop's writes changed places", m.name)
		last.lockTicket, last.loopTicket = max(last.lockTicket, next.lockTicket), max(last.loopTicket, next.loopTicket)
		if n == len(next.data) {
			w.writes = w.writes[1:]
		}
		rest = rest[n:]
	}
	// A socket's peer cannot tell a close from an end, but a reply's can.
	cleanEnd := errors.Is(got.err, io.EOF)
	whole := m.mishap == nothing || m.reply && cleanEnd || !m.reply && m.mishap <= contextEnds
	assert.True(t, cleanEnd || m.mishap != nothing, "%s: %v", m.name, got.err)
	for _, w := range m.writers {
		for _, missing := range w.writes {
			assert.False(t, whole && missing.err == nil || m.mishap == nothing, "%s: a write of kind %d is missing: %v", m.name, w.kind, missing.err)
		}
	}
}

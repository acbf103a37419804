package tests

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"reflect"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
)

var (
	firstMonkey = flag.Uint64("monkey.seed", 1, "seed of the first run of random calls")
	monkeys     = flag.Uint64("monkey.count", 300, "number of runs of random calls")
)

// The network namespace makes every address safe to bind and to send to.
func TestRandomCallsNeverCrashHangOrLeak(t *testing.T) {
	if !testkit.InNetworkNamespace(t) {
		return
	}
	succeeded := map[string]bool{}
	for seed := *firstMonkey; seed < *firstMonkey+*monkeys; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Chdir(t.TempDir())
			m := &monkey{T: t, Rand: rand.New(rand.NewPCG(seed, 0)), loop: testkit.NewLoop(t), succeeded: succeeded}
			m.play()
		})
	}
	// Or the calls are too random to reach the states that matter.
	for _, call := range []string{
		"TCP.Accept", "TCP.Shutdown", "Pipe.WriteHandle", "Pipe.Accept", "UDP.Send", "TTY.Write", "Process.Kill",
		"Pipe.ReadStartInto", "UDP.RecvStartInto", "TCP.SyscallConn",
	} {
		assert.True(t, succeeded[call] || *monkeys < 300, "%s never succeeded", call)
	}
}

// A monkey calls every method of every handle and request through reflection,
// with arguments that may or may not be legal, also from inside the callbacks.
type monkey struct {
	*testing.T
	*rand.Rand
	loop      *libuv.Loop
	makers    []any
	objects   []any
	files     []syscall.Conn
	event     int // an eventfd
	budget    int
	owed      int // callbacks of requests and of Close
	succeeded map[string]bool
}

var constructors = []any{
	handles.NewTimer, handles.NewIdle, handles.NewPrepare, handles.NewCheck, handles.NewAsync,
	handles.NewTCP, handles.NewTCPFamily, handles.NewPipe, handles.NewTTY, handles.NewUDP, handles.NewUDPWith,
	handles.NewPoll, handles.NewSignal, handles.NewFSEvent, handles.NewFSPoll, handles.Spawn,
	reqs.ReadRandom, reqs.Stat("a").Start, reqs.Mkdir("b", 0o700).Start, reqs.Rmdir("b").Start,
}

var errThrown = errors.New("thrown by the monkey")

func (m *monkey) play() {
	// Few kinds at a time, so that the calls meet on the same handles.
	for range 3 {
		m.makers = append(m.makers, pick(m, constructors...))
	}
	m.openFiles()
	m.prepareStreams()
	for m.budget = 400; m.budget > 0; {
		m.step()
		if m.IntN(6) == 0 {
			m.turn(libuv.RunNoWait)
		}
	}
	require.NoError(m, m.loop.Walk(func(h libuv.Handle) { _ = h.Close(nil) }))
	for m.loop.Alive() {
		m.turn(libuv.RunDefault)
	}
	assert.Zero(m, m.owed, "callbacks that never came")
	assert.NoError(m, m.loop.Close())
	for range 20 {
		m.callMethod()
	}
}

func (m *monkey) turn(mode libuv.RunMode) {
	if err := testkit.PanicOf(func() { testkit.Must(m.loop.Run(mode)) }); err != nil {
		require.ErrorIs(m, err, errThrown)
		require.NotContains(m, err.Error(), "runtime error")
	}
}

func (m *monkey) openFiles() {
	m.event = testkit.Must(unix.Eventfd(0, unix.EFD_CLOEXEC))
	m.Cleanup(func() { assert.NoError(m, unix.Close(m.event)) })
	_, terminal := testkit.Pty(m)
	r, w, errPipe := handles.PipePair()
	a, b, errPair := handles.SocketPair()
	require.NoError(m, errors.Join(errPipe, errPair))
	for _, file := range []interface {
		syscall.Conn
		Close() error
	}{
		terminal, r, w, a, b, testkit.Must(os.Create("file")),
		testkit.Must(net.ListenTCP("tcp4", nil)), testkit.Must(net.ListenUDP("udp4", nil)),
	} {
		m.Cleanup(func() { _ = file.Close() })
		m.files = append(m.files, file)
		if m.IntN(12) == 0 {
			require.NoError(m, file.Close())
		}
	}
}

// prepareStreams gives some runs a head start on connected and listening streams.
func (m *monkey) prepareStreams() {
	ignore := func(error) {}
	switch m.IntN(4) {
	case 0:
		server, client := testkit.Must(handles.NewTCP(m.loop)), testkit.Must(handles.NewTCP(m.loop))
		_, _ = server.Bind(addresses[0], 0), server.Listen(4, func(error) { m.step() })
		_, _ = client.Connect(addresses[0], ignore)
		m.objects, m.makers = append(m.objects, server, client), append(m.makers, handles.NewTCP)
	case 1:
		for _, file := range m.files[3:5] {
			pipe := testkit.Must(handles.NewPipe(m.loop, true))
			_, _ = pipe.Open(file), pipe.ReadStart(func([]byte, error) { m.step() })
			m.objects = append(m.objects, pipe)
		}
		m.makers = append(m.makers, handles.NewPipe, handles.NewTCPFamily)
	}
}

func (m *monkey) step() {
	m.budget--
	if m.budget < 0 {
		return
	}
	roll := m.IntN(400)
	switch {
	case len(m.objects) == 0 || roll < 20:
		m.call("", reflect.ValueOf(pick(m, m.makers...)))
	case roll == 20:
		runtime.GC()
	default:
		m.callMethod()
	}
}

func (m *monkey) callMethod() {
	if len(m.objects) == 0 {
		return
	}
	object := reflect.ValueOf(pick(m, m.objects...))
	method := object.Type().Method(m.IntN(object.NumMethod()))
	switch {
	case method.Name == "SetBlocking": // whose purpose is to hang
	case strings.HasPrefix(method.Name, "Close") && m.IntN(4) > 0:
	default:
		m.call(object.Type().Elem().Name()+"."+method.Name, object.Method(method.Index))
	}
}

func (m *monkey) call(name string, fn reflect.Value) {
	signature := fn.Type()
	// A request's callback, and that of a close, must come exactly once.
	once := strings.Contains(name, ".Close") || signature.NumOut() == 2 && strings.HasPrefix(signature.Out(0).String(), "*reqs.")
	accepted, calls, promised := false, 0, 0
	var args []reflect.Value
	for parameter := range signature.Ins() {
		if parameter.Kind() != reflect.Func || m.IntN(20) == 0 {
			args = append(args, m.argument(parameter))
			continue
		}
		promised++
		args = append(args, reflect.MakeFunc(parameter, func(received []reflect.Value) []reflect.Value {
			for _, value := range received {
				if datagram, ok := value.Interface().(handles.Datagram); ok {
					assert.LessOrEqual(m, len(datagram.Data), 64<<10)
				}
			}
			assert.True(m, accepted, "%s both failed and called back", name)
			calls++
			if once {
				assert.Equal(m, 1, calls, name)
				m.owed--
			}
			m.react()
			if parameter.NumOut() > 0 { // an allocation callback
				return []reflect.Value{reflect.ValueOf(make([]byte, pick(m, 0, 1, 3000, 1<<17)))}
			}
			return nil
		}))
	}
	invoke := fn.Call
	if signature.IsVariadic() {
		invoke = fn.CallSlice
	}
	results := invoke(args)
	accepted = results[len(results)-1].Type() != reflect.TypeFor[error]() || results[len(results)-1].IsNil()
	if !accepted {
		assert.ErrorAs(m, results[len(results)-1].Interface().(error), new(*libuv.Error), name)
		return
	}
	m.succeeded[name] = true
	if once {
		m.owed += promised
	}
	if made := results[0]; name == "" && (len(m.objects) < 8 || m.IntN(2) == 0) {
		m.objects = append(m.objects[max(len(m.objects)-9, 0):], made.Interface())
	}
}

func (m *monkey) react() {
	for range m.IntN(4) {
		m.step()
	}
	if m.IntN(60) == 0 {
		panic(errThrown)
	}
}

//go:build linux

package soak

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvws"
)

// The crowd is sent bursts of messages. Of every twenty clients two never read: one has a
// queue that the bursts overflow, and the other is still open when the server shuts down.
const (
	bursts, burstMessages, messageBytes = 20, 10, 1000
	shortQueue                          = 32 << 10
	crowdVariable                       = "GOUV_CROWD_SERVER"
)

func crowdSize() int {
	if *duration >= time.Minute {
		return 10_000
	}
	return 200
}

var crowdMessages = func() (messages [bursts][burstMessages][]byte) {
	for i := range bursts * burstMessages {
		messages[i/burstMessages][i%burstMessages] = fmt.Appendf(nil, "%*d", messageBytes, i)
	}
	return messages
}()

func TestABroadcastReachesACrowdOfWhichATenthNeverReads(t *testing.T) {
	if url := os.Getenv(crowdVariable); url != "" {
		beTheCrowd(t, url)
		return
	}
	testkit.SkipIfEmulated(t, "qemu", "the emulator's sockets ignore the options that make a client slow")
	size, l := crowdSize(), testkit.StartLoop(t)
	conns, overflowed, before := map[*uvws.Conn]bool{}, 0, testkit.LiveHeap()
	admit := func(_ *uv.Task, w http.ResponseWriter, r *http.Request) {
		config := uvws.Config{PingInterval: time.Hour} // or on a slow machine, pings would thin the crowd
		if r.URL.Path == "/short-queue" {
			config.MaxQueuedBytes = shortQueue
		}
		c := testkit.Must(uvws.Accept(w, r, config))
		conns[c] = true
		c.OnClose(func(status uvws.Status) {
			delete(conns, c)
			if errors.Is(status.Err, uvws.ErrQueueFull) {
				overflowed++
			}
		})
	}
	server := testkit.On(l, func(*uv.Task) *uvhttp.Server { return testkit.Must(uvhttp.Listen(l, "127.0.0.1:0", admit)) })
	crowd := testkit.Child(t, crowdVariable+"=ws://"+server.Addr().String())
	release, reports := testkit.Must(crowd.StdinPipe()), bufio.NewScanner(testkit.Must(crowd.StdoutPipe()))
	require.NoError(t, crowd.Start())
	awaitReport := func() {
		for reports.Scan() {
			if reports.Text() == "ready" {
				return
			}
			t.Log(reports.Text())
		}
		require.FailNow(t, "the crowd has ended")
	}

	awaitReport()
	open := testkit.LiveHeap() - before
	for burst := range bursts {
		require.NoError(t, l.Post(func() {
			for i := range burstMessages {
				m := uvws.Message{Data: crowdMessages[burst][i]}
				for c := range conns {
					_, _ = c.Send(m)
				}
			}
		}))
		awaitReport()
	}
	queued := testkit.LiveHeap() - before - open
	assert.Less(t, queued, int64(size/20*bursts*burstMessages*messageBytes*3/2+1<<20), "only clients that are behind hold memory")

	start := time.Now()
	_ = testkit.On(l, func(tk *uv.Task) error {
		ctx, cancel := context.WithTimeout(t.Context(), 20*patience)
		defer cancel()
		assert.Equal(t, size/20, overflowed)
		assert.Equal(t, size-size/20, len(conns))
		assert.NoError(t, testkit.ErrorOf(server.Shutdown(ctx).Await(tk)))
		return nil
	})
	took := time.Since(start)
	require.NoError(t, release.Close())
	output := new(strings.Builder)
	for reports.Scan() {
		fmt.Fprintln(output, reports.Text())
	}
	require.NoError(t, crowd.Wait(), output)
	assert.Zero(t, testkit.On(l, func(*uv.Task) int { return len(conns) }))
	left := testkit.LiveHeap() - before
	assert.Less(t, left, int64(2<<20), "the heap after the shutdown")
	t.Logf("%d WebSockets: heap %d KiB when open, %d KiB more after the broadcasts, %d KiB at the end; peak resident %d KiB; Shutdown took %v",
		size, open>>10, queued>>10, left>>10, testkit.Memory("VmHWM")>>10, took)
}

// beTheCrowd runs in a process of its own. It reports when all are connected, and when all who
// read have had each burst.
func beTheCrowd(t *testing.T, url string) {
	var readers sync.WaitGroup
	heard := make(chan struct{})
	for i := range crowdSize() {
		dialer, path := ws.Dialer{}, "/"
		if i%10 == 0 {
			dialer.NetDial, path = (&net.Dialer{Control: narrow}).DialContext, []string{"/", "/short-queue"}[i/10%2]
		}
		conn, _, _, err := dialer.Dial(t.Context(), url+path)
		require.NoError(t, err)
		defer conn.Close()
		if i%10 != 0 {
			readers.Go(func() { listenToAll(conn, heard) })
		}
	}
	fmt.Println("ready")
	for range bursts {
		for range crowdSize() * 9 / 10 {
			<-heard
		}
		fmt.Println("ready")
	}
	readers.Wait()
	testkit.Must(io.ReadAll(os.Stdin))
}

// narrow keeps the system from buffering megabytes for a client, as it would on loopback.
func narrow(_, _ string, raw syscall.RawConn) (err error) {
	controlErr := raw.Control(func(fd uintptr) {
		err = errors.Join(
			syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_MAXSEG, 1000),
			syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF, 4096))
	})
	return errors.Join(controlErr, err)
}

// listenToAll panics unless it gets every message in order, and then 1001.
func listenToAll(conn net.Conn, heard chan<- struct{}) {
	defer conn.Close()
	buffered := struct {
		io.Reader
		io.Writer
	}{bufio.NewReader(conn), conn}
	for burst := range bursts {
		for i := range burstMessages {
			if got := testkit.Must(wsutil.ReadServerBinary(buffered)); string(got) != string(crowdMessages[burst][i]) {
				panic(fmt.Sprintf("message %d of burst %d is %q", i, burst, got))
			}
		}
		heard <- struct{}{}
	}
	_, err := wsutil.ReadServerBinary(buffered)
	if closed, _ := errors.AsType[wsutil.ClosedError](err); closed.Code != ws.StatusGoingAway {
		panic(fmt.Sprint("the server did not close with 1001: ", err))
	}
}

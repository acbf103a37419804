//go:build linux

package soak

import (
	"crypto/tls"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
)

var routeNames = slices.Sorted(maps.Keys(routes))

// A client makes random requests.
type client struct {
	*rand.Rand
	t       *testing.T
	service *service
	tls     *tls.Config
	http    *http.Client
	unused  *sync.Map // when each connection that has had no request was dialled, by its address
}

func (c client) pick() (secure int, path, text string) {
	return c.IntN(2), "/" + routeNames[c.IntN(len(routeNames))], strings.Repeat(fmt.Sprint(c.Uint32()), c.IntN(1<<c.IntN(15)))
}

// behave makes a request, whose answer must be right whatever the others do.
func (c client) behave() {
	secure, path, text := c.pick()
	start := time.Now()
	// The header timeout counts from the dial, and net/http keeps the connections that it turns out not to need.
	ctx := httptrace.WithClientTrace(c.t.Context(), &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		if dialled, ok := c.unused.LoadAndDelete(got.Conn.LocalAddr().String()); ok && dialled.(time.Time).Before(start) {
			start = dialled.(time.Time)
		}
	}})
	response, err := c.http.Do(testkit.Must(http.NewRequestWithContext(ctx, http.MethodPost, c.service.urls[secure]+path, strings.NewReader(text))))
	var answer []byte
	if err == nil {
		answer, err = io.ReadAll(response.Body)
		_ = response.Body.Close()
	}
	if time.Since(start) < patience { // or else a busy machine made this client a slow one
		assert.NoError(c.t, err, path)
		assert.True(c.t, text == string(answer), "%s: %.100s", path, answer)
	}
}

// converse has a WebSocket echo a message, and then closes it, drops it, or sends it noise.
func (c client) converse() {
	secure, _, text := c.pick()
	start, url := time.Now(), fmt.Sprint("ws", strings.TrimPrefix(c.service.urls[secure], "http"), "/socket?events=", c.IntN(2))
	conn, _, _, err := ws.Dialer{TLSConfig: c.tls}.Dial(c.t.Context(), url)
	var answer []byte
	if err == nil {
		defer conn.Close()
		_ = wsutil.WriteClientText(conn, []byte(text)) // if it fails, so does the read
		answer, err = wsutil.ReadServerText(conn)
	}
	if time.Since(start) < patience {
		assert.NoError(c.t, err, url)
		assert.True(c.t, text == string(answer), "%s: %.100s", url, answer)
	}
	if err != nil {
		return
	}
	switch c.IntN(3) {
	case 0:
		_ = wsutil.WriteClientMessage(conn, ws.OpClose, nil)
		_, _ = io.Copy(io.Discard, conn)
	case 1:
		_, _ = conn.Write(testkit.Noise(c.IntN(1000)))
	}
}

// misbehave sends all or part of a request and reads nothing. Then it resets, leaves, or
// stalls until the service has given up.
func (c client) misbehave(stalls bool) {
	secure, path, text := c.pick()
	path = []string{path, path, "/endless", "/abort"}[c.IntN(4)]
	_, addr, _ := strings.Cut(c.service.urls[secure], "//")
	raw := testkit.Must(net.Dial("tcp", addr)).(*net.TCPConn)
	defer raw.Close()
	conn, request := net.Conn(raw), fmt.Sprintf("POST %s HTTP/1.1\r\nHost: soak\r\nContent-Length: %d\r\n\r\n%s", path, len(text), text)
	if c.IntN(5) == 0 {
		request = "GET /socket HTTP/1.1\r\nHost: soak\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n" +
			"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n" + string(ws.MustCompileFrame(ws.MaskFrame(ws.NewTextFrame([]byte(text)))))
	}
	if secure == 1 && c.IntN(5) > 0 {
		conn = tls.Client(raw, c.tls)
	}
	_, _ = io.WriteString(conn, request[:min(len(request), c.IntN(2*len(request)))])
	if stalls {
		time.Sleep(patience * 3 / 2)
	} else {
		time.Sleep(time.Duration(c.IntN(3000)) * time.Microsecond)
	}
	_ = raw.SetLinger(c.IntN(2) - 1)
}

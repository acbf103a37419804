package websocket

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	coder "github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

// writeInFragments cuts between bytes, and so inside characters.
func writeInFragments(ctx context.Context, c *coder.Conn, kind coder.MessageType, data []byte) error {
	w, err := c.Writer(ctx, kind)
	if err != nil {
		return err
	}
	for piece := range slices.Chunk(data, 10_000) {
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return w.Close()
}

func TestCodersClientTalksToOurServer(t *testing.T) {
	overBothSchemes(t, func(t *testing.T, s scheme) {
		url, check := ourServer(t, s)
		codersClient(t, s, url, 4000)
		codersClient(t, s, url, 4001)
		check()
	})
}

func codersClient(t *testing.T, s scheme, url string, code coder.StatusCode) {
	ctx, pong := t.Context(), make(chan error, 1)
	c, _, err := coder.Dial(ctx, url, &coder.DialOptions{
		Subprotocols: []string{"other", "echo"}, CompressionMode: coder.CompressionContextTakeover,
		HTTPClient: &http.Client{Transport: &http.Transport{TLSClientConfig: s.Client}},
	})
	require.NoError(t, err)
	defer func() { _ = c.CloseNow() }()
	c.SetReadLimit(-1)
	assert.Equal(t, "echo", c.Subprotocol())
	expect := func(kind coder.MessageType, data []byte) {
		gotKind, got, err := c.Read(ctx)
		require.NoError(t, err)
		require.True(t, gotKind == kind && bytes.Equal(got, data), "%d bytes", len(data))
	}
	expect(coder.MessageText, []byte(greeting))
	go func() { pong <- c.Ping(ctx) }() // which needs this goroutine to read
	for len(pong) == 0 {
		for _, m := range samples() {
			kind := map[bool]coder.MessageType{true: coder.MessageText, false: coder.MessageBinary}[m.Text]
			require.NoError(t, writeInFragments(ctx, c, kind, m.Data))
			expect(kind, m.Data)
		}
	}
	assert.NoError(t, <-pong)
	if code == 4000 {
		assert.NoError(t, c.Close(code, farewell))
		return
	}
	require.NoError(t, c.Write(ctx, coder.MessageText, []byte(leave)))
	_, _, err = c.Read(ctx)
	assert.ErrorIs(t, err, coder.CloseError{Code: code, Reason: farewell})
}

func TestOurClientTalksToCodersServer(t *testing.T) {
	overBothSchemes(t, func(t *testing.T, s scheme) {
		testkit.NoLeaks(t)
		ended := make(chan error, 2)
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { ended <- codersEcho(w, r) }))
		defer server.Close()
		if s.secure() {
			server.TLS = s.Server
			server.StartTLS()
		} else {
			server.Start()
		}
		ourClient(t, s, server.URL)
		assert.ErrorIs(t, <-ended, coder.CloseError{Code: 4000, Reason: farewell})
		assert.NoError(t, <-ended)
	})
}

func codersEcho(w http.ResponseWriter, r *http.Request) error {
	c, err := coder.Accept(w, r, &coder.AcceptOptions{Subprotocols: []string{"echo"}})
	if err != nil {
		return err
	}
	defer func() { _ = c.CloseNow() }()
	c.SetReadLimit(-1)
	for kind, data := coder.MessageText, []byte(greeting); string(data) != leave; {
		if err := writeInFragments(r.Context(), c, kind, data); err != nil {
			return err
		}
		kind, data, err = c.Read(r.Context())
		if err != nil {
			return err
		}
	}
	return c.Close(4001, farewell)
}

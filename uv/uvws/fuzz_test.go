package uvws

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
	"github.com/stretchr/testify/require"
)

const fuzzLimit = 300

// decodeInPieces returns the items of data up to the first error.
func decodeInPieces(t *testing.T, data []byte, side ws.State, size int) (items []item, err error) {
	d := decoder{state: side, limit: fuzzLimit}
	for piece := range slices.Chunk(data, size) {
		for len(piece) > 0 {
			var next item
			next, piece, err = d.next(piece)
			if err != nil {
				return items, err
			}
			require.LessOrEqual(t, len(d.message), fuzzLimit)
			if next.kind != incomplete {
				items = append(items, item{next.kind, append([]byte{}, next.payload...)})
			}
		}
	}
	return items, nil
}

// decodeByReader does the same with wsutil's blocking reader, which shares only the headers with ours.
func decodeByReader(data []byte, side ws.State) (items []item, err error) {
	keep := func(header ws.Header, r io.Reader) error {
		payload, err := io.ReadAll(r)
		switch {
		case err != nil:
			return err
		case len(payload) > fuzzLimit:
			return ErrTooLarge
		case header.OpCode.IsControl() && int64(len(payload)) < header.Length:
			return io.ErrUnexpectedEOF
		case header.OpCode == ws.OpText && !utf8.Valid(payload):
			return ErrNotUTF8
		}
		items = append(items, item{header.OpCode, append([]byte{}, payload...)})
		return nil
	}
	reader := &wsutil.Reader{Source: bytes.NewReader(data), State: side, OnIntermediate: keep}
	for err == nil {
		var header ws.Header
		header, err = reader.NextFrame()
		if err == nil {
			err = keep(header, reader)
		}
	}
	return items, err
}

func FuzzFrames(f *testing.F) {
	var plain, masked []byte
	for _, frame := range []ws.Frame{
		ws.NewFrame(ws.OpText, false, []byte("caf\xc3")), ws.NewPingFrame([]byte("ping")), ws.NewFrame(ws.OpContinuation, true, []byte("\xa9 😀")),
		ws.NewBinaryFrame(make([]byte, 200)), ws.NewTextFrame(nil), ws.NewCloseFrame(ws.NewCloseFrameBody(1000, "done")),
	} {
		plain, masked = append(plain, ws.MustCompileFrame(frame)...), append(masked, ws.MustCompileFrame(ws.MaskFrameWith(frame, [4]byte{1, 2, 3, 4}))...)
	}
	f.Add(plain, false, uint8(0))
	f.Add(masked, true, uint8(2))
	f.Add([]byte("\x82\x7f\x7f\xff\xff\xff\xff\xff\xff\xff"), false, uint8(4))
	f.Fuzz(func(t *testing.T, data []byte, server bool, size uint8) {
		side, original := ws.StateClientSide, bytes.Clone(data)
		if server {
			side = ws.StateServerSide
		}
		items, err := decodeInPieces(t, data, side, len(data)+1)
		again, errAgain := decodeInPieces(t, data, side, int(size)+1)
		require.Equal(t, items, again, "how the bytes are split must not matter")
		require.Equal(t, err, errAgain)
		require.Equal(t, original, data)

		// Ours fails sooner on a message that is too large or not text, so it may miss control frames inside that.
		want, wantErr := decodeByReader(data, side)
		for err != nil && len(want) > len(items) && want[len(want)-1].kind.IsControl() {
			want = want[:len(want)-1]
		}
		require.True(t, slices.EqualFunc(want, items, func(a, b item) bool { return a.kind == b.kind && bytes.Equal(a.payload, b.payload) }), "%v, not %v", items, want)
		require.True(t, err != nil || errors.Is(wantErr, io.EOF) || errors.Is(wantErr, io.ErrUnexpectedEOF), "missed: %v", wantErr)
	})
}

func FuzzClose(f *testing.F) {
	f.Add([]byte("\x03\xe8bye"))
	f.Add(bytes.Repeat([]byte("é\xff"), 60))
	f.Fuzz(func(t *testing.T, data []byte) {
		if code, reason, err := parseClose(data); err == nil && len(data) <= ws.MaxControlFramePayloadSize {
			require.Equal(t, string(data), string(closePayload(code, reason)))
		}
		payload := closePayload(NormalClosure, string(data))
		require.LessOrEqual(t, len(payload), ws.MaxControlFramePayloadSize)
		_, _, err := parseClose(payload)
		require.NoError(t, err, "whatever reason a user gives can be sent")
	})
}

func FuzzHandshake(f *testing.F) {
	f.Add("GET / HTTP/1.1\r\nHost: a.test\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nOrigin: http://a.test\r\nSec-WebSocket-Version: 13\r\n"+
		"Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Protocol: x, chat\r\n\r\n", "Set-Cookie", "a=b\r\n\r\nc")
	f.Fuzz(func(t *testing.T, head, name, value string) {
		subprotocols := []string{"chat"}
		if response, err := http.ReadResponse(bufio.NewReader(bytes.NewBufferString(head)), nil); err == nil {
			require.True(t, checkResponse(response, name, subprotocols) != nil || response.StatusCode == http.StatusSwitchingProtocols)
		}
		r, err := http.ReadRequest(bufio.NewReader(bytes.NewBufferString(head)))
		if err != nil || checkRequest(r, []string{"https://b.test"}) != nil {
			return
		}
		// Whatever the server accepts gets one response, which a client accepts.
		reader := bufio.NewReader(bytes.NewReader(switchingResponse(r, chooseSubprotocol(r, subprotocols), http.Header{name: {value}})))
		response, err := http.ReadResponse(reader, r)
		require.NoError(t, err)
		require.Nil(t, checkResponse(response, r.Header.Get(keyHeader), subprotocols))
		require.Zero(t, reader.Buffered())
	})
}

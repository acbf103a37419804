package uvws

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/go-libuv/libuv/uv/uvio"
)

// ErrClosed refuses to send on a connection that is closing or closed. It is
// [uvio.ErrClosed], and so also matches [net.ErrClosed].
var ErrClosed = uvio.ErrClosed

// The causes of a failed connection, as [errors.Is] finds them in [Status.Err]. Any other
// is an error of the socket.
var (
	// ErrProtocol says that the peer broke a rule of RFC 6455. It was sent 1002.
	ErrProtocol = errors.New("the peer broke the WebSocket protocol")
	// ErrNotUTF8 says that text is not UTF-8. A peer is sent 1007 for that, and
	// [Conn.Send] refuses the message.
	ErrNotUTF8 = errors.New("the text is not valid UTF-8")
	// ErrTooLarge says that the peer began a message above [Config.MaxMessageBytes]. It
	// was sent 1009.
	ErrTooLarge = errors.New("the peer's message is too large")
	// ErrQueueFull says that the peer fell more than [Config.MaxQueuedBytes] behind.
	ErrQueueFull = errors.New("the peer does not read as fast as it is sent to")
	// ErrNoPong says that the peer gave no sign of life for [Config.PingInterval] after a
	// ping. It also matches [os.ErrDeadlineExceeded].
	ErrNoPong = fmt.Errorf("the peer does not answer pings: %w", os.ErrDeadlineExceeded)
	// ErrCloseTimeout says that the peer left the closing handshake unfinished for
	// [Config.CloseTimeout]. It also matches [os.ErrDeadlineExceeded].
	ErrCloseTimeout = fmt.Errorf("the peer does not finish the closing handshake: %w", os.ErrDeadlineExceeded)
	// ErrNoCloseFrame says that the socket ended, or was closed from this side, before the
	// peer's close frame came. It also matches [io.ErrUnexpectedEOF].
	ErrNoCloseFrame = fmt.Errorf("the connection ended without a close frame: %w", io.ErrUnexpectedEOF)
)

// A HandshakeError is an opening handshake that one side refused.
type HandshakeError struct {
	// StatusCode is that of the server's response.
	StatusCode int
	// Header is that response's, if the error is from [Dial].
	Header http.Header
	// Reason says what was wrong.
	Reason string
}

// Error gives the status and the reason.
func (e *HandshakeError) Error() string {
	return fmt.Sprintf("uvws: the handshake failed with status %d: %s", e.StatusCode, e.Reason)
}

package uvws

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gobwas/ws"
)

// A Code says why a connection closed. Applications may use 4000 to 4999 as they like.
type Code uint16

// The codes of RFC 6455 and of IANA's registry.
const (
	NormalClosure   Code = 1000
	GoingAway       Code = 1001
	ProtocolError   Code = 1002
	UnsupportedData Code = 1003
	NoStatus        Code = 1005 // the close frame had no code; it cannot be sent
	AbnormalClosure Code = 1006 // no close frame came; it cannot be sent
	InvalidData     Code = 1007
	PolicyViolation Code = 1008
	MessageTooBig   Code = 1009
	InternalError   Code = 1011
	ServiceRestart  Code = 1012
	TryAgainLater   Code = 1013
	BadGateway      Code = 1014
)

// A Status is how a connection ended.
type Status struct {
	// Code is that of the peer's close frame, or else [NoStatus] or [AbnormalClosure].
	Code Code
	// Reason is the text of that frame.
	Reason string
	// Err is nil after a closing handshake, whatever its code. Otherwise it is the cause.
	Err error
}

// maxReasonBytes is what a close frame has left after its code.
const maxReasonBytes = ws.MaxControlFramePayloadSize - 2

// closePayload makes reason valid UTF-8, and cuts it between characters to fit.
func closePayload(code Code, reason string) []byte {
	if code == NoStatus {
		return nil
	}
	reason = strings.ToValidUTF8(reason, "\uFFFD")
	reason = strings.ToValidUTF8(reason[:min(len(reason), maxReasonBytes)], "")
	return ws.NewCloseFrameBody(ws.StatusCode(code), reason)
}

// parseClose reads the payload of a close frame.
func parseClose(payload []byte) (Code, string, error) {
	if len(payload) == 0 {
		return NoStatus, "", nil
	}
	code, reason := ws.ParseCloseFrameData(payload)
	switch err := ws.CheckCloseFrameData(code, reason); {
	case errors.Is(err, ws.ErrProtocolInvalidUTF8):
		return 0, "", fmt.Errorf("the peer's reason for closing: %w", ErrNotUTF8)
	case err != nil:
		return 0, "", fmt.Errorf("%w: %w", ErrProtocol, err)
	}
	return Code(code), reason, nil
}

// codeFor returns what to tell a peer whose frames were refused with err.
func codeFor(err error) Code {
	switch {
	case errors.Is(err, ErrNotUTF8):
		return InvalidData
	case errors.Is(err, ErrTooLarge):
		return MessageTooBig
	}
	return ProtocolError
}

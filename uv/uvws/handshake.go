package uvws

import (
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

const (
	keyHeader         = "Sec-WebSocket-Key"
	acceptHeader      = "Sec-WebSocket-Accept"
	versionHeader     = "Sec-WebSocket-Version"
	subprotocolHeader = "Sec-WebSocket-Protocol"
	extensionsHeader  = "Sec-WebSocket-Extensions"

	version  = "13"
	keyBytes = 16
)

// acceptValue is the server's proof that it has read the client's key: RFC 6455, 4.2.2.
func acceptValue(key string) string {
	sum := sha1.Sum([]byte(key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"))
	return base64.StdEncoding.EncodeToString(sum[:])
}

func setUpgrade(header http.Header) {
	header.Set("Connection", "Upgrade")
	header.Set("Upgrade", "websocket")
}

func hasUpgrade(header http.Header) bool {
	return httpguts.HeaderValuesContainsToken(header["Connection"], "upgrade") &&
		httpguts.HeaderValuesContainsToken(header["Upgrade"], "websocket")
}

// joined returns all of a header's lines as one, so that a repeated one matches nothing.
func joined(header http.Header, name string) string { return strings.Join(header.Values(name), ",") }

// checkRequest returns why a server must refuse r, or nil.
func checkRequest(r *http.Request, origins []string) *HandshakeError {
	key, err := base64.StdEncoding.DecodeString(joined(r.Header, keyHeader))
	switch {
	case r.Method != http.MethodGet:
		return &HandshakeError{StatusCode: http.StatusMethodNotAllowed, Reason: "a WebSocket is opened with GET"}
	case r.ProtoMajor != 1 || r.ProtoMinor < 1 || !hasUpgrade(r.Header):
		return &HandshakeError{StatusCode: http.StatusUpgradeRequired, Reason: "the request does not ask to upgrade HTTP/1.1 to a WebSocket"}
	case joined(r.Header, versionHeader) != version:
		return &HandshakeError{StatusCode: http.StatusUpgradeRequired, Reason: versionHeader + " must be " + version}
	case err != nil || len(key) != keyBytes:
		return &HandshakeError{StatusCode: http.StatusBadRequest, Reason: keyHeader + " must be 16 bytes in base64"}
	case r.ContentLength != 0:
		return &HandshakeError{StatusCode: http.StatusBadRequest, Reason: "the request has a body"}
	case !allowsOrigin(r, origins):
		reason := fmt.Sprintf("the origin %.200q is neither the server's own nor in Config.Origins", joined(r.Header, "Origin"))
		return &HandshakeError{StatusCode: http.StatusForbidden, Reason: reason}
	}
	return nil
}

// chooseSubprotocol returns the first of ours that the client offers, or nothing.
func chooseSubprotocol(r *http.Request, ours []string) string {
	for _, name := range ours {
		for offered := range strings.SplitSeq(joined(r.Header, subprotocolHeader), ",") {
			if strings.TrimSpace(offered) == name {
				return name
			}
		}
	}
	return ""
}

// checkResponse returns why a client that sent key and offered subprotocols must give up, or nil.
func checkResponse(response *http.Response, key string, subprotocols []string) *HandshakeError {
	var reason string
	switch chosen := joined(response.Header, subprotocolHeader); {
	case response.StatusCode != http.StatusSwitchingProtocols:
		reason = "the server did not switch protocols"
	case !hasUpgrade(response.Header):
		reason = "the server switched to another protocol"
	case joined(response.Header, acceptHeader) != acceptValue(key):
		reason = "the server's " + acceptHeader + " does not match the key"
	case joined(response.Header, extensionsHeader) != "":
		reason = "the server chose an extension, and none was offered"
	case chosen != "" && !slices.Contains(subprotocols, chosen):
		reason = fmt.Sprintf("the server chose the subprotocol %.200q, which was not offered", chosen)
	default:
		return nil
	}
	return &HandshakeError{StatusCode: response.StatusCode, Header: response.Header, Reason: reason}
}

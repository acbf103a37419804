package uvhttp

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/textproto"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/go-libuv/libuv/uv"
)

// The head of a call's response, and what it means for the connection.

var errNoAnswer = fmt.Errorf("uvhttp: the server closed the connection without a response: %w", io.ErrUnexpectedEOF)

func isInterim(response *http.Response) bool {
	return response.StatusCode/100 == 1 && response.StatusCode != http.StatusSwitchingProtocols
}

// readHead returns the final response. Interim ones count towards its limit, unless a hook
// takes them.
func (x *call) readHead(c *clientConn) (*http.Response, error) {
	limit := x.transport.MaxHeaderBytes
	c.head.begin(c.reader, limit)
	if _, err := c.reader.Peek(1); errors.Is(err, io.EOF) {
		return nil, errNoAnswer
	} else if err != nil {
		return nil, err
	}
	x.answered = true
	if x.trace.GotFirstResponseByte != nil {
		x.trace.GotFirstResponseByte()
	}
	var err error
	response := readPlainResponse(c.reader, limit, x.request)
	if response == nil {
		response, err = http.ReadResponse(c.reader, x.request)
	}
	for err == nil && isInterim(response) {
		if response.StatusCode == http.StatusContinue {
			x.upload.gotContinue()
		}
		if x.trace.Got1xxResponse != nil {
			if err := x.trace.Got1xxResponse(response.StatusCode, textproto.MIMEHeader(response.Header)); err != nil {
				return nil, err
			}
			c.head.begin(c.reader, limit)
		}
		response, err = http.ReadResponse(c.reader, x.request)
	}
	if cut := c.head.end(c.reader); cut != nil && !errors.Is(cut, io.EOF) {
		return nil, cut
	}
	return response, err
}

// accept gives a response its body.
func (x *call) accept(t *uv.Task, c *clientConn, response *http.Response) {
	response.TLS = c.tls
	closes := response.Close || x.request.Close || httpguts.HeaderValuesContainsToken(x.request.Header["Connection"], "close")
	if !closes && response.StatusCode >= http.StatusOK {
		x.keepAlive = min(x.transport.IdleTimeout, keepAliveHint(response.Header))
	}
	x.upload.decide(!closes)
	switch {
	case response.StatusCode == http.StatusSwitchingProtocols:
		x.upload.awaitEnd(t)
		if x.end() != nil {
			response.Body = c.switchProtocols()
		}
	case response.Body == http.NoBody:
		x.finish(t)
	default:
		response.Body = newResponseBody(t, x, response)
	}
}

// keepAliveHint is how long the server will keep the connection, less a margin.
func keepAliveHint(header http.Header) time.Duration {
	if _, rest, found := strings.Cut(first(header["Keep-Alive"]), "timeout="); found {
		text, _, _ := strings.Cut(rest, ",")
		if seconds, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31); err == nil {
			return time.Duration(seconds)*time.Second - time.Second
		}
	}
	return math.MaxInt64
}

package uvhttp

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"os"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

// A refusal is the answer to a request that no handler sees, in net/http's words.
type refusal struct {
	status int // zero if the client is past answering
	detail string
	body   string // if not the status
}

func (r *refusal) writeTo(out *buffer) {
	if r.status == 0 {
		return
	}
	status := fmt.Sprint(r.status, " ", http.StatusText(r.status))
	if r.detail != "" {
		status += ": " + r.detail
	}
	*out = fmt.Appendf(*out, "HTTP/1.1 %s\r\nContent-Type: text/plain; charset=utf-8\r\nConnection: close\r\n\r\n%s",
		status, cmp.Or(r.body, status))
}

func badRequest(detail string) *refusal {
	return &refusal{status: http.StatusBadRequest, detail: detail}
}

func (s *session) readRequest() (r *http.Request, refused *refusal) {
	c := s.conn
	s.clearDeadlines()
	c.blanks = 0
	r = readPlainRequest(s.reader, c.server.maxHeaderBytes)
	if r == nil {
		r, refused = s.readAnyRequest()
	}
	if refused != nil {
		return nil, refused
	}
	if r.Method == http.MethodPost {
		c.blanks = int8(len("\r\n\r\n"))
	}
	r.RemoteAddr, r.TLS = c.remote, c.tls
	return r, nil
}

// readAnyRequest uses package http's parser, and waits for the rest of the head if it must.
func (s *session) readAnyRequest() (*http.Request, *refusal) {
	s.headDeadline, s.headOverdue = time.Time{}, false
	s.head.begin(s.reader, s.conn.server.maxHeaderBytes)
	r, err := http.ReadRequest(s.reader)
	cut := s.head.end(s.reader)
	switch {
	case cut == nil && err == nil:
	case errors.Is(cut, ErrHeaderTooLarge):
		return nil, &refusal{status: http.StatusRequestHeaderFieldsTooLarge}
	case errors.Is(cut, os.ErrDeadlineExceeded):
		return nil, &refusal{status: http.StatusRequestTimeout}
	case cut != nil && !errors.Is(cut, io.EOF):
		return nil, new(refusal)
	case err != nil && isAboutEncoding(err):
		return nil, &refusal{status: http.StatusNotImplemented, body: "Unsupported transfer encoding"}
	default:
		return nil, badRequest("")
	}
	return r, validate(r, s.head.bytes)
}

// isAboutEncoding goes by the text, as the error's type is not exported.
func isAboutEncoding(err error) bool {
	text := err.Error()
	return strings.HasPrefix(text, "unsupported transfer encoding") || strings.HasPrefix(text, "too many transfer encodings")
}

// validate makes the checks that [http.ReadRequest] leaves to a server.
func validate(r *http.Request, head []byte) *refusal {
	if r.ProtoMajor != 1 {
		return &refusal{status: http.StatusHTTPVersionNotSupported, detail: "unsupported protocol version"}
	}
	switch host, sent := hostHeader(r, head); {
	case !sent && r.ProtoMinor > 0 && r.Method != http.MethodConnect:
		return badRequest("missing required Host header")
	case !httpguts.ValidHostHeader(host):
		return badRequest("malformed Host header")
	}
	// A proxy may find the end of such a body elsewhere, and let another request through in it.
	switch {
	case r.TransferEncoding != nil && hasField(head, "Content-Length"):
		return badRequest("both Content-Length and Transfer-Encoding")
	case r.ProtoMinor == 0 && hasField(head, "Transfer-Encoding"):
		return badRequest("Transfer-Encoding in HTTP/1.0")
	}
	if err := checkHeader(r.Header); err != nil {
		return badRequest(errors.Unwrap(err).Error())
	}
	return nil
}

// hasField looks for a header that [http.ReadRequest] has dropped.
func hasField(head []byte, name string) bool {
	for line := range bytes.Lines(head) {
		if len(line) > len(name) && line[len(name)] == ':' && strings.EqualFold(string(line[:len(name)]), name) {
			return true
		}
	}
	return false
}

// hostHeader parses the head again where r.Host does not tell.
func hostHeader(r *http.Request, head []byte) (host string, sent bool) {
	if r.Host != "" && r.URL.Host == "" {
		return r.Host, true
	}
	_, fields, _ := bytes.Cut(head, []byte("\n"))
	header, _ := textproto.NewReader(bufio.NewReaderSize(bytes.NewReader(fields), len(fields))).ReadMIMEHeader()
	return header.Get("Host"), header["Host"] != nil
}

var (
	errHeaderName  = errors.New("invalid header name")
	errHeaderValue = errors.New("invalid header value")
)

func checkHeader(header http.Header) error {
	for name, values := range header {
		if !httpguts.ValidHeaderFieldName(name) {
			return fmt.Errorf("%w %q", errHeaderName, name)
		}
		for _, value := range values {
			if !httpguts.ValidHeaderFieldValue(value) {
				return fmt.Errorf("%w for %q", errHeaderValue, name) // the value may be a secret
			}
		}
	}
	return nil
}

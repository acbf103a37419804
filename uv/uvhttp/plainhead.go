package uvhttp

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"net/textproto"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// A quick way to read the plain heads that nearly all messages have: HTTP/1.1, valid, all in
// the reader's buffer, with no field twice and at most a Content-Length for a body. Its strings
// share one copy of the head. Anything else is left unread for package http, so this file never
// refuses a message. FuzzPlainRequest and FuzzPlainResponse hold its results equal to that package's.

const http11 = "HTTP/1.1"

// readPlainRequest returns nil if the next request is not a plain one of at most limit bytes.
func readPlainRequest(reader *bufio.Reader, limit int) *http.Request {
	var h plainHead
	if !h.parse(reader, limit) || h.host == "" || !httpguts.ValidHostHeader(h.host) {
		return nil
	}
	method, rest, _ := strings.Cut(h.line, " ")
	target, version, _ := strings.Cut(rest, " ")
	if version != http11 || !httpguts.ValidHeaderFieldName(method) || !strings.HasPrefix(target, "/") {
		return nil
	}
	both := new(struct { // in one allocation
		request http.Request
		url     url.URL
	})
	r := &both.request
	r.URL = parseTarget(target, &both.url)
	if r.URL == nil {
		return nil
	}
	r.Method, r.RequestURI, r.Proto, r.ProtoMajor, r.ProtoMinor = method, target, http11, 1, 1
	r.Host, r.Header, r.Close = h.host, h.header, h.closes
	r.ContentLength, r.Body = max(h.length, 0), h.take(reader)
	return r
}

// parseTarget is [url.ParseRequestURI], with nil for an error. For a path that needs no
// escapes, it only fills in spare.
func parseTarget(target string, spare *url.URL) *url.URL {
	path, query, hasQuery := strings.Cut(target, "?")
	if strings.ContainsFunc(path, mayNeedEscape) || hasQuery && (query == "" || strings.ContainsFunc(query, isControl)) {
		parsed, _ := url.ParseRequestURI(target)
		return parsed
	}
	spare.Path, spare.RawQuery = path, query
	return spare
}

func mayNeedEscape(c rune) bool {
	plain := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '/' || c == '.' || c == '-' || c == '_'
	return !plain
}

func isControl(c rune) bool { return c < ' ' || c == 0x7f }

// readPlainResponse returns nil unless the next response is a plain, final one of at most limit
// bytes, which states its body's length and keeps the connection.
func readPlainResponse(reader *bufio.Reader, limit int, request *http.Request) *http.Response {
	var h plainHead
	if request.Method == http.MethodHead || !h.parse(reader, limit) || h.length < 0 || h.closes || h.host != "" {
		return nil
	}
	status, isHTTP11 := strings.CutPrefix(h.line, http11+" ")
	digits, _, _ := strings.Cut(status, " ")
	code, _ := strconv.Atoi(digits)
	if !isHTTP11 || len(digits) != 3 || !statusAllowsBody(code) {
		return nil
	}
	return &http.Response{
		Status: status, StatusCode: code, Proto: http11, ProtoMajor: 1, ProtoMinor: 1,
		Header: h.header, ContentLength: h.length, Body: h.take(reader), Request: request,
	}
}

// A plainHead is a message's first line and its fields.
type plainHead struct {
	size   int
	line   string
	header http.Header // without Host
	host   string
	length int64 // of the body, or -1
	closes bool
}

// parse reports whether the reader's buffer begins with a plain head. It consumes nothing.
func (h *plainHead) parse(reader *bufio.Reader, limit int) bool {
	buffered, _ := reader.Peek(min(reader.Buffered(), limit))
	lines := 0
	for !bytes.HasPrefix(buffered[h.size:], []byte(crlf)) {
		end := bytes.IndexByte(buffered[h.size:], '\n')
		if end < 1 || buffered[h.size+end-1] != '\r' {
			return false
		}
		h.size, lines = h.size+end+1, lines+1
	}
	if lines < 2 {
		return false
	}
	var text string
	h.line, text = cutLine(string(buffered[:h.size]))
	h.size, h.length, h.header = h.size+len(crlf), -1, make(http.Header, lines-1)
	var values []string // shared by the fields, to spare an allocation for each
	for ; text != ""; lines-- {
		var line string
		line, text = cutLine(text)
		name, value, found := strings.Cut(line, ":")
		if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return false
		}
		name, value = textproto.CanonicalMIMEHeaderKey(name), textproto.TrimString(value)
		if !h.note(name, value) {
			return false
		}
		if name == "Host" {
			continue
		}
		if values == nil {
			values = make([]string, lines-1)
		}
		before := len(h.header)
		values[0] = value
		h.header[name], values = values[:1:1], values[1:]
		if len(h.header) == before {
			return false
		}
	}
	return true
}

// cutLine takes text that is known to be whole lines.
func cutLine(text string) (line, rest string) {
	end := strings.IndexByte(text, '\n')
	return text[:end-1], text[end+1:]
}

// note takes what a field says about the message, and reports whether that is plain.
func (h *plainHead) note(name, value string) bool {
	switch name {
	case "Host":
		first := h.host == ""
		h.host = value
		return first && value != ""
	case "Content-Length":
		length, err := strconv.ParseUint(value, 10, 63)
		h.length = int64(length)
		return err == nil
	case "Connection":
		h.closes = httpguts.HeaderValuesContainsToken([]string{value}, "close")
	case "Transfer-Encoding", "Trailer", "Pragma":
		return false
	}
	return true
}

// take consumes the head, and returns the body.
func (h *plainHead) take(reader *bufio.Reader) io.ReadCloser {
	_, _ = reader.Discard(h.size) // it has that much
	if h.length <= 0 {
		return http.NoBody
	}
	return &sizedBody{io.LimitedReader{R: reader, N: h.length}}
}

// A sizedBody is a body of a stated length. As in package http, its last bytes come with
// [io.EOF], so that the connection is known to be free without another read.
type sizedBody struct{ rest io.LimitedReader }

func (b *sizedBody) Read(p []byte) (int, error) {
	n, err := b.rest.Read(p)
	switch {
	case b.rest.N == 0:
		err = io.EOF
	case err == io.EOF: //nolint:errorlint // as in package io
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (*sizedBody) Close() error { return nil }

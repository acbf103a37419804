package uvhttp

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

const crlf = "\r\n"

// A replyHead is a reply's status and headers as they were when the status was set.
type replyHead struct {
	status int
	fields buffer // all but those that frame the body
	length int64  // or -1

	connection, encoding, trailer []string

	hasDate, hasLength, hasTrailers, wantsType, upgrades bool
}

// The fields that the server writes itself, or leaves out.
var (
	framing      = map[string]bool{"Content-Length": true, "Transfer-Encoding": true, "Connection": true}
	notModified  = map[string]bool{"Content-Length": true, "Transfer-Encoding": true, "Connection": true, "Content-Type": true}
	notInformers = map[string]bool{"Content-Length": true, "Transfer-Encoding": true}
)

// fix writes the fields out at once, which is cheaper than a copy of the map. Package
// http turns line breaks in values into spaces, and drops invalid names.
func (h *replyHead) fix(status int, header http.Header, space *buffer) {
	*h = replyHead{status: status, length: -1, wantsType: true}
	for name, values := range header {
		switch name {
		case "Content-Length":
			h.hasLength = true
			if length, err := strconv.ParseUint(first(values), 10, 63); err == nil {
				h.length = int64(length)
			}
		case "Content-Type":
			h.wantsType = false
		case "Content-Encoding":
			h.wantsType = h.wantsType && first(values) == ""
		case "Transfer-Encoding":
			h.encoding, h.wantsType = values, h.wantsType && first(values) == ""
		case "Connection":
			h.connection = values
		case "Date":
			h.hasDate = true
		case "Upgrade":
			h.upgrades = status == http.StatusSwitchingProtocols
		case "Trailer":
			h.trailer, h.hasTrailers = values, true
		default:
			h.hasTrailers = h.hasTrailers || strings.HasPrefix(name, http.TrailerPrefix)
		}
	}
	if *space = (*space)[:0]; status == http.StatusNotModified {
		_ = header.WriteSubset(space, notModified)
	} else if len(header) > 0 {
		_ = header.WriteSubset(space, framing)
	}
	h.fields = *space
}

func first(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}

func (h *replyHead) allowsBody() bool {
	return h.status >= http.StatusOK && h.status != http.StatusNoContent && h.status != http.StatusNotModified
}

// commit decides how the body is framed and whether the connection stays, by net/http's
// rules, and writes the head. The body starts with what is held, and then next.
func (w *reply) commit(out *buffer, next []byte, last bool) {
	h, isHead, encoding := &w.head, w.method == http.MethodHead, first(w.head.encoding)
	switch {
	case encoding != "" && encoding != "identity":
		h.length = -1
	case last && encoding == "" && !h.hasLength && !h.hasTrailers && (!isHead || w.written > 0):
		h.length = w.written
	}
	endsByClose := false
	if h.length < 0 && h.allowsBody() && !isHead {
		endsByClose = w.is10 || encoding == "identity"
		w.chunked = !endsByClose
	}
	unread := w.body != nil && !w.body.isRead() && (last || w.body.expected)
	w.closes = !w.couldStay() || endsByClose || unread

	appendStatusLine(out, w.is10, h.status)
	*out = append(*out, h.fields...)
	if !h.hasDate {
		*out = append(*out, w.session.conn.server.date.field()...)
	}
	if h.allowsBody() {
		w.appendBodyFields(out, next)
	}
	w.appendConnection(out)
	*out = append(*out, crlf...)
}

// couldStay reports whether the client, the handler and the server all want to keep the
// connection.
func (w *reply) couldStay() bool {
	return w.wantsMore && !w.head.saysClose() && !w.session.conn.server.closing
}

func (h *replyHead) saysClose() bool {
	return httpguts.HeaderValuesContainsToken(h.connection, "close")
}

// sniffed is how much of a body [http.DetectContentType] looks at.
const sniffed = 512

func (w *reply) appendBodyFields(out *buffer, next []byte) {
	h := &w.head
	if h.wantsType && len(w.held)+len(next) > 0 {
		start := append(w.held, next[:min(len(next), sniffed)]...) //nolint:gocritic // held keeps its length
		appendField(out, "Content-Type: ", http.DetectContentType(start))
	}
	if h.length >= 0 {
		*out = append(strconv.AppendInt(append(*out, "Content-Length: "...), h.length, 10), crlf...)
	}
	if w.chunked {
		if encoding := first(h.encoding); encoding != "" && encoding != "chunked" {
			_ = http.Header{"Transfer-Encoding": h.encoding}.Write(out)
		}
		appendField(out, "Transfer-Encoding: ", "chunked")
	}
}

func (w *reply) appendConnection(out *buffer) {
	h := &w.head
	switch {
	case h.connection != nil && (!w.closes || h.upgrades || h.saysClose()):
		_ = http.Header{"Connection": h.connection}.Write(out)
	case w.closes && !w.is10:
		appendField(out, "Connection: ", "close")
	case !w.closes && w.is10:
		appendField(out, "Connection: ", "keep-alive")
	}
}

// appendTrailers ends a chunked body.
func (h *replyHead) appendTrailers(out *buffer, header http.Header) {
	trailers := http.Header{}
	for name, values := range header {
		if name, ok := strings.CutPrefix(name, http.TrailerPrefix); ok {
			trailers[name] = values
		}
	}
	for name := range strings.SplitSeq(strings.Join(h.trailer, ","), ",") {
		if name = http.CanonicalHeaderKey(strings.TrimSpace(name)); header[name] != nil && httpguts.ValidTrailerHeader(name) {
			trailers[name] = append(trailers[name], header[name]...)
		}
	}
	*out = append(*out, "0"+crlf...)
	_ = trailers.Write(out)
	*out = append(*out, crlf...)
}

func appendStatusLine(out *buffer, is10 bool, status int) {
	version := "HTTP/1.1 "
	if is10 {
		version = "HTTP/1.0 "
	}
	*out = strconv.AppendInt(append(*out, version...), int64(status), 10)
	if text := http.StatusText(status); text != "" {
		appendField(out, " ", text)
	} else {
		appendField(out, " status code ", strconv.Itoa(status))
	}
}

// appendField is only for text of the server's own.
func appendField(out *buffer, start, value string) {
	*out = append(append(append(*out, start...), value...), crlf...)
}

// dateCache formats the Date field once a second.
type dateCache struct {
	second int64
	text   buffer
}

func (d *dateCache) field() []byte {
	if now := time.Now(); now.Unix() != d.second {
		d.second, d.text = now.Unix(), d.text[:0]
		appendField(&d.text, "Date: ", now.UTC().Format(http.TimeFormat))
	}
	return d.text
}

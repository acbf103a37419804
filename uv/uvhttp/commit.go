package uvhttp

import (
	"net/http"
	"strconv"

	"golang.org/x/net/http/httpguts"
)

// commit decides how the body is framed and whether the connection stays, by net/http's
// rules, and writes the head. The body starts with what is held, and then next.
func (w *reply) commit(out *buffer, next []byte, last bool) {
	h, encoding := &w.head, first(w.head.encoding)
	switch {
	case encoding != "" && encoding != "identity":
		h.length = -1
	case last && encoding == "" && !h.hasLength && !h.hasTrailers && (!w.isHead || w.framed > 0):
		h.length = w.framed
	}
	endsByClose := false
	if h.length < 0 && h.allowsBody() && !w.isHead {
		endsByClose = w.is10 || encoding == "identity"
		w.chunked = !endsByClose
	}
	unread := w.body != nil && !w.body.isRead() && (last || w.body.expected)
	w.closes = !w.couldStay() || endsByClose || unread

	if w.conn.server.closing && !last { // it may be an event stream
		w.loop.NextTick(w.conn.announceShutdown)
	}

	appendStatusLine(out, w.is10, h.status)
	*out = append(*out, h.fields...)
	if !h.hasDate {
		*out = append(*out, w.conn.server.outbox.dateField()...)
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
	return w.wantsMore && !w.head.saysClose() && !w.conn.server.closing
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
			field{"Transfer-Encoding", h.encoding}.appendTo(out)
		}
		appendField(out, "Transfer-Encoding: ", "chunked")
	}
}

func (w *reply) appendConnection(out *buffer) {
	h := &w.head
	switch {
	case h.connection != nil && (!w.closes || h.upgrades || h.saysClose()):
		field{"Connection", h.connection}.appendTo(out)
	case w.closes && !w.is10:
		appendField(out, "Connection: ", "close")
	case !w.closes && w.is10:
		appendField(out, "Connection: ", "keep-alive")
	}
}

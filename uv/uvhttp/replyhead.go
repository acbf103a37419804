package uvhttp

import (
	"net/http"
	"net/textproto"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"
)

const crlf, contentType = "\r\n", "Content-Type"

// A replyHead is a reply's status and headers as they were when the status was set.
type replyHead struct {
	status int
	fields buffer // all but those that frame the body
	length int64  // or -1

	connection, encoding, trailer, contentType []string

	hasDate, hasLength, hasTrailers, wantsType, upgrades bool
}

// fix writes the fields out at once, which is cheaper than a copy of the map.
func (h *replyHead) fix(status int, header http.Header) {
	*h = replyHead{status: status, fields: h.fields[:0], length: -1, wantsType: true}
	// The commonest case by far, and a look-up costs a fraction of a range.
	if len(header) == 1 {
		if values, ok := header[contentType]; ok {
			if h.note(contentType, values) {
				field{contentType, values}.appendTo(&h.fields)
			}
			return
		}
	}
	fields := make([]field, 0, 16)
	for name, values := range header {
		if h.note(name, values) {
			fields = append(fields, field{name, values})
		}
	}
	slices.SortFunc(fields, func(a, b field) int { return strings.Compare(a.name, b.name) })
	for _, f := range fields {
		f.appendTo(&h.fields)
	}
}

// note takes what a field says about the reply, and reports whether it is sent as it is.
func (h *replyHead) note(name string, values []string) (sent bool) {
	switch name {
	case "Content-Length":
		if length, err := strconv.ParseUint(first(values), 10, 63); err == nil {
			h.length = int64(length)
		}
		h.hasLength = true
		return false
	case "Transfer-Encoding":
		h.encoding, h.wantsType = values, h.wantsType && first(values) == ""
		return false
	case "Connection":
		h.connection = values
		return false
	case contentType:
		h.contentType, h.wantsType = values, false
		return h.status != http.StatusNotModified
	case "Content-Encoding":
		h.wantsType = h.wantsType && first(values) == ""
	case "Date":
		h.hasDate = true
	case "Upgrade":
		h.upgrades = h.status == http.StatusSwitchingProtocols
	case "Trailer":
		h.trailer, h.hasTrailers = values, true
	default:
		h.hasTrailers = h.hasTrailers || strings.HasPrefix(name, http.TrailerPrefix)
	}
	return true
}

// A field is a handler's, so it may hold anything.
type field struct {
	name   string
	values []string
}

// appendTo leaves what is not plainly valid to package http, which turns line breaks into
// spaces and drops a bad name.
func (f field) appendTo(out *buffer) {
	validName := f.name == contentType || httpguts.ValidHeaderFieldName(f.name)
	for _, value := range f.values {
		if validName && httpguts.ValidHeaderFieldValue(value) {
			*out = append(*out, f.name...)
			appendField(out, ": ", textproto.TrimString(value))
		} else {
			_ = http.Header{f.name: {value}}.Write(out)
		}
	}
}

func first(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}

func (h *replyHead) allowsBody() bool { return statusAllowsBody(h.status) }

func statusAllowsBody(status int) bool {
	return status >= http.StatusOK && status != http.StatusNoContent && status != http.StatusNotModified
}

func (h *replyHead) isEventStream() bool {
	mediaType, _, _ := strings.Cut(first(h.contentType), ";")
	return strings.EqualFold(strings.TrimSpace(mediaType), eventStreamType)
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
		name = http.CanonicalHeaderKey(strings.TrimSpace(name))
		if header[name] != nil && httpguts.ValidTrailerHeader(name) {
			trailers[name] = append(trailers[name], header[name]...)
		}
	}
	*out = append(*out, "0"+crlf...)
	_ = trailers.Write(out)
	*out = append(*out, crlf...)
}

func appendStatusLine(out *buffer, is10 bool, status int) {
	if status == http.StatusOK && !is10 {
		*out = append(*out, "HTTP/1.1 200 OK"+crlf...)
		return
	}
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

// appendField is only for text that is known to have no line break.
func appendField(out *buffer, start, value string) {
	*out = append(*out, start...)
	*out = append(*out, value...)
	*out = append(*out, crlf...)
}

package looptest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A reader walks JSON text and knows its place in it, which json.Unmarshal does
// not tell. It panics with a *MalformedError, which Parse recovers.
type reader struct {
	text    []byte
	decoder *json.Decoder
	end     int // of the last token
	offset  int // of place
	place   Place
}

func newReader(file string, data []byte) *reader {
	text, _, err := transform.Bytes(utf.BOMOverride(encoding.UTF8Validator), data)
	r := &reader{text: text, decoder: json.NewDecoder(bytes.NewReader(text)), place: Place{file, 1, 1}}
	if err != nil {
		fail(r.advance(len(text)), "the text is not UTF-8; save the file as UTF-8")
	}
	r.end = len(bytes.TrimRightFunc(text, unicode.IsSpace))
	return r
}

func fail(place Place, format string, args ...any) { panic(malformed(place, format, args...)) }

// advance returns the place of an offset that is no earlier than the last.
func (r *reader) advance(offset int) Place {
	for r.offset < offset {
		char, size := utf8.DecodeRune(r.text[r.offset:])
		r.offset += size
		r.place.Column++
		if char == '\n' {
			r.place.Line, r.place.Column = r.place.Line+1, 1
		}
	}
	return r.place
}

// here returns the place of the next token.
func (r *reader) here() Place {
	const space = " \t\r\n"
	rest := bytes.TrimLeft(r.text[r.decoder.InputOffset():], space)
	if len(rest) > 0 && (rest[0] == ',' || rest[0] == ':') {
		rest = bytes.TrimLeft(rest[1:], space)
	}
	return r.advance(len(r.text) - len(rest))
}

func (r *reader) atEnd() bool {
	r.here()
	return int(r.decoder.InputOffset()) >= r.end
}

func (r *reader) token() (json.Token, Place) {
	place := r.here()
	token, err := r.decoder.Token()
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		fail(place, "invalid JSON: the file ends too soon")
	case err != nil:
		fail(place, "invalid JSON: %s", r.explain(err))
	}
	return token, place
}

// explain names the cause of the decoder's error, where that gives only a symptom.
func (r *reader) explain(err error) string {
	switch char, _ := utf8.DecodeRune(r.text[r.offset:]); {
	case char >= utf8.RuneSelf: // the decoder would name only its first byte
		return fmt.Sprintf("unexpected %#U", char)
	case char == '/' || char == '#':
		return `comments are not allowed; a scenario has "about" for that`
	case errors.As(err, new(*json.UnmarshalTypeError)): // which names a Go type
		return "the number is too large"
	case (char == '}' || char == ']') && bytes.HasSuffix(bytes.TrimSpace(r.text[:r.offset]), []byte(",")):
		return fmt.Sprintf("remove the comma before %q", char)
	}
	return strings.TrimPrefix(err.Error(), "json: ")
}

// scalar reads a string, a number or a boolean. what completes "must be".
func scalar[T string | float64 | bool](r *reader, subject, what string) (T, Place) {
	token, place := r.token()
	value, ok := token.(T)
	if !ok {
		fail(place, "%s must be %s", subject, what)
	}
	return value, place
}

func (r *reader) string(subject string) string {
	value, _ := scalar[string](r, subject, "a string")
	return value
}

func (r *reader) flag(subject string) bool {
	value, _ := scalar[bool](r, subject, "true or false")
	return value
}

func (r *reader) open(delimiter json.Delim, subject, what string) Place {
	token, place := r.token()
	if token != delimiter {
		fail(place, "%s must be %s", subject, what)
	}
	return place
}

// array reads a list, which is never nil.
func array[T any](r *reader, subject string, element func() T) []T {
	r.open('[', subject, "a list")
	elements := []T{}
	for r.decoder.More() {
		elements = append(elements, element())
	}
	r.token()
	return elements
}

func (r *reader) strings(subject string) []string {
	return array(r, subject, func() string { return r.string("an element of " + subject) })
}

// object calls field to read the value of each key, and returns the place of
// the object and of each key.
func (r *reader) object(subject, what string, field func(key string, place Place)) (Place, map[string]Place) {
	start := r.open('{', subject, what)
	keys := map[string]Place{}
	for r.decoder.More() {
		key, place := scalar[string](r, "a key", "a string")
		if _, repeated := keys[key]; repeated {
			fail(place, "%q appears twice", key)
		}
		keys[key] = place
		field(key, place)
	}
	r.token()
	return start, keys
}

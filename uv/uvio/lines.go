package uvio

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"iter"
	"strings"

	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

// MaxLine is the length of the longest line that [Lines] gives, in bytes.
const MaxLine = 1 << 20

// ErrLineTooLong ends a range over [Lines].
var ErrLineTooLong = errors.New("a line is longer than 1 MiB (uvio.MaxLine); for such lines, use a bufio.Reader on the stream's Reader")

var errUTF16 = errors.New("the text begins with the byte order mark of UTF-16; convert it to UTF-8")

// Lines is [Chunks] for text, as Node's readline is. It yields each line without its LF or
// CRLF, which the last one may lack. It drops a byte order mark of UTF-8, and refuses that
// of UTF-16. A line longer than [MaxLine] ends it with [ErrLineTooLong].
func Lines(ctx context.Context, t *uv.Task, src Readable) iter.Seq2[string, error] {
	const op = "uvio.Lines"
	return func(yield func(string, error) bool) {
		var lines lineSplitter
		var failure error
		err := eachChunk(ctx, t, op, src, func(chunk []byte) bool {
			for line, err := range lines.split(chunk) {
				failure = context.Cause(ctx)
				if err != nil {
					failure = uverr.Refuse(op, err)
				}
				if failure != nil || !yield(line, nil) {
					return false
				}
			}
			return true
		})
		if err := cmp.Or(err, failure); err != nil {
			yield("", err)
		}
	}
}

type lineSplitter struct {
	partial []byte // the start of a line that an earlier chunk had
	begun   bool
}

// split yields the lines that chunk completes. A nil one is the end of the text.
func (s *lineSplitter) split(chunk []byte) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		if chunk == nil && len(s.partial) > 0 {
			yield(s.finish(nil))
			return
		}
		for {
			line, rest, found := bytes.Cut(chunk, []byte("\n"))
			if !found {
				break
			}
			if !yield(s.finish(line)) {
				return
			}
			chunk = rest
		}
		s.partial = append(s.partial, chunk...)
		if len(s.partial) > MaxLine+len(byteOrderMark+"\r") {
			yield("", ErrLineTooLong)
		}
	}
}

const byteOrderMark = "\uFEFF"

func (s *lineSplitter) finish(end []byte) (string, error) {
	if len(s.partial) > 0 {
		end, s.partial = append(s.partial, end...), s.partial[:0]
	}
	line := strings.TrimSuffix(string(end), "\r")
	if !s.begun {
		s.begun, line = true, strings.TrimPrefix(line, byteOrderMark)
		if strings.HasPrefix(line, "\xff\xfe") || strings.HasPrefix(line, "\xfe\xff") {
			return "", errUTF16
		}
	}
	if len(line) > MaxLine {
		return "", ErrLineTooLong
	}
	return line, nil
}

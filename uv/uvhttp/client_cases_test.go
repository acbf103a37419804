package uvhttp_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing/iotest"
)

// A clientCase is a request, and the bytes that answer it.
type clientCase struct {
	method string
	change func(r *http.Request)
	reply  string
	hangUp bool // after the reply
}

func unsized(text string) io.ReadCloser { return watchBody(strings.NewReader(text)) }

func withBody(body func() io.ReadCloser, length int64) func(*http.Request) {
	return func(r *http.Request) { r.Body, r.ContentLength = body(), length }
}

func withHeader(name string, values ...string) func(*http.Request) {
	return func(r *http.Request) { r.Header[name] = values }
}

func requestCases() (cases []clientCase) {
	for _, method := range []string{"", "GET", "HEAD", "DELETE", "OPTIONS", "POST", "PUT", "PATCH", "PROPFIND", "BREW"} {
		for _, change := range []func(*http.Request){
			func(*http.Request) {},
			withBody(func() io.ReadCloser { return http.NoBody }, 0),
			withBody(func() io.ReadCloser { return unsized("") }, 0),
			withBody(func() io.ReadCloser { return unsized("") }, -1),
			withBody(func() io.ReadCloser { return unsized("body") }, 0),
			withBody(func() io.ReadCloser { return unsized("body") }, 4),
			withBody(func() io.ReadCloser { return io.NopCloser(strings.NewReader("")) }, 0),
			withBody(func() io.ReadCloser { return io.NopCloser(bytes.NewBufferString("body")) }, -1),
		} {
			cases = append(cases, clientCase{method: method, change: change, reply: "HTTP/1.1 204 No Content\r\n\r\n"})
		}
	}
	for _, change := range []func(*http.Request){
		withBody(func() io.ReadCloser { return io.NopCloser(strings.NewReader(text(300_000))) }, 300_000),
		withBody(func() io.ReadCloser { return io.NopCloser(strings.NewReader(text(300_000))) }, -1),
		withBody(func() io.ReadCloser { return unsized(text(300_000)) }, 300_000),
		withHeader("User-Agent", ""), withHeader("User-Agent", "ours"), withHeader("Accept-Encoding", "br"),
		withHeader("Range", "bytes=0-1"), withHeader("Twice", "a", "b"), withHeader("lower-case", " padded "),
		withHeader("Content-Length", "7"), withHeader("Transfer-Encoding", "chunked"), withHeader("Host", "ignored"),
		withHeader("Expect", "100-continue"),
		func(r *http.Request) { r.Host = "bücher.example:81" },
		func(r *http.Request) { r.Host = "bad\r\nEvil: 1" },
		func(r *http.Request) { r.Close = true },
		func(r *http.Request) { r.URL.Path, r.URL.RawQuery, r.URL.Fragment = "/a b/é", "q=1", "f" },
		func(r *http.Request) { r.Method, r.URL.Opaque = "OPTIONS", "*" },
		func(r *http.Request) {
			r.Body, r.ContentLength, r.TransferEncoding = unsized("body"), 4, []string{"chunked"}
		},
		func(r *http.Request) { r.Body, r.Header["Expect"] = unsized("body"), []string{"100-continue"} },
		func(r *http.Request) {
			r.Trailer = http.Header{"Sum": nil}
			r.Body = watchBody(io.MultiReader(strings.NewReader("body"), readFunc(func([]byte) (int, error) {
				r.Trailer.Set("Sum", "late")
				return 0, io.EOF
			})))
		},
	} {
		cases = append(cases, clientCase{method: "POST", change: change, reply: okReply})
	}
	return cases
}

var errBadBody = errors.New("bad body")

// refusedRequests never get an answer.
var refusedRequests = []func(*http.Request){
	withHeader("Bad Name", "x"), withHeader("A", "b\x00"),
	func(r *http.Request) { r.Body, r.Trailer = unsized("x"), http.Header{"A": {"b\r\n"}} },
	func(r *http.Request) { r.Body, r.Trailer = unsized("x"), http.Header{"Content-Length": nil} },
	func(r *http.Request) { r.Body, r.Method = unsized("x"), "BAD METHOD" },
	func(r *http.Request) { r.Body, r.URL.Scheme = unsized("x"), "ftp" },
	func(r *http.Request) { r.Body, r.URL.Host = unsized("x"), "" },
	func(r *http.Request) { r.Body, r.URL = unsized("x"), nil },
	func(r *http.Request) { r.URL.RawQuery = "a\r\nEvil: 1" },
	func(r *http.Request) { r.ContentLength = 3 },
	withBody(func() io.ReadCloser { return unsized("short") }, 9),
	withBody(func() io.ReadCloser { return unsized("too long") }, 2),
	withBody(func() io.ReadCloser { return io.NopCloser(strings.NewReader("too long")) }, 2),
	withBody(func() io.ReadCloser { return watchBody(iotest.ErrReader(errBadBody)) }, -1),
	func(r *http.Request) { r.Method, r.Body = "GET", watchBody(iotest.ErrReader(errBadBody)) },
	func(r *http.Request) {
		body := watchBody(strings.NewReader("x"))
		r.Body, body.onClose = body, errBadBody
	},
}

func zipped(text string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	say(w, text)
	_ = w.Close()
	return out.String()
}

func replyCases() (cases []clientCase) {
	const ok = "HTTP/1.1 200 OK\r\n"
	sized := func(head, body string) string {
		return fmt.Sprint(ok, head, "Content-Length: ", len(body), "\r\n\r\n", body)
	}
	for _, reply := range []string{
		sized("", ""), sized("", text(100_000)), sized("Connection: close\r\n", "ok"), sized("A: 1\r\na: 2\r\nB: x\r\n y\r\n", "ok"),
		sized("Content-Encoding: gzip\r\n", zipped("small")), sized("Content-Encoding: GZip\r\n", zipped(text(100_000))),
		sized("Content-Encoding: gzip\r\n", zipped("one")+zipped("two")), sized("Content-Encoding: gzip\r\n", zipped(zipped("twice"))),
		sized("Content-Encoding: gzip\r\n", ""), sized("Content-Encoding: br\r\n", "as it is"),
		sized("Content-Encoding: gzip\r\n", "this is not gzip"), sized("Content-Encoding: gzip\r\n", zipped("cut")[:20]),
		ok + chunked + "\r\n2;x=y\r\nok\r\n0\r\n\r\n", ok + chunked + "Trailer: A\r\n\r\n2\r\nok\r\n0\r\nA: 1\r\nB: 2\r\n\r\n",
		ok + chunked + "\r\n0\r\nUndeclared: 1\r\n\r\n", ok + chunked + "Content-Length: 9\r\n\r\n2\r\nok\r\n0\r\n\r\n",
		ok + chunked + "\r\nzz\r\n", ok + "Transfer-Encoding: gzip\r\n\r\n", ok + "Content-Length: +2\r\n\r\nok",
		ok + "Content-Length: 2\r\nContent-Length: 2\r\n\r\nok", ok + "Content-Length: 2\r\nContent-Length: 3\r\n\r\nok",
		"HTTP/1.1 304 Not Modified\r\n" + chunked + "\r\n", "HTTP/1.1 204 No Content\r\nContent-Length: 5\r\n\r\n",
		"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nok", "HTTP/1.0 200 OK\r\nConnection: keep-alive\r\nContent-Length: 2\r\n\r\nok",
		"HTTP/1.1 200\r\nContent-Length: 0\r\n\r\n", "HTTP/1.1 200 OK\nContent-Length: 2\n\nok", "HTTP/1.1 999 Odd\r\nContent-Length: 0\r\n\r\n",
		"HTTP/1.1 20 OK\r\n\r\n", "HTTP/1.1\r\n\r\n", "nonsense\r\n\r\n", ok + "Bad Name : 1\r\nContent-Length: 0\r\n\r\n", ok + "No colon\r\n\r\n",
		"HTTP/1.1 100 Continue\r\n\r\n" + okReply, "HTTP/1.1 102 Processing\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + okReply,
	} {
		cases = append(cases, clientCase{reply: reply})
	}
	for _, reply := range []string{
		"", "HTT", ok + "A: 1\r\n", ok + "\r\nuntil closed", ok + "Content-Length: 9\r\n\r\ncut", ok + chunked + "\r\n2\r\nok\r\n",
		ok + chunked + "\r\n0\r\nA: 1", "HTTP/1.1 103 Early Hints\r\n\r\n", "HTTP/1.1 101 Switching\r\nConnection: Upgrade\r\nUpgrade: x\r\n\r\nraw",
	} {
		cases = append(cases, clientCase{reply: reply, hangUp: true})
	}
	return append(cases,
		clientCase{method: "HEAD", reply: ok + "Content-Length: 123\r\n\r\n"}, clientCase{method: "HEAD", reply: ok + chunked + "\r\n"},
		clientCase{change: withHeader("Accept-Encoding", "gzip"), reply: sized("Content-Encoding: gzip\r\n", zipped("kept"))})
}

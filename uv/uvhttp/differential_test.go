package uvhttp_test

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

// scripted does what its query says, step by step, as in /?set=A:b&status=201&write=5.
func scripted(w http.ResponseWriter, r *http.Request) {
	for step := range strings.SplitSeq(r.URL.RawQuery, "&") {
		verb, argument, _ := strings.Cut(step, "=")
		number, _ := strconv.Atoi(argument)
		switch verb {
		case "set":
			i := strings.LastIndex(argument, ":")
			w.Header().Add(argument[:i], strings.NewReplacer("~", "\r\n", "+", " ").Replace(argument[i+1:]))
		case "suppress":
			w.Header()[argument] = nil
		case "status":
			w.WriteHeader(number)
		case "write":
			say(w, text(number))
		case "html":
			say(w, "<html>")
		case "flush":
			w.(http.Flusher).Flush()
		case "read":
			_, _ = io.CopyN(io.Discard, r.Body, int64(number))
		case "close":
			_ = r.Body.Close()
		case "panic":
			panic("as scripted")
		default:
			body, err := io.ReadAll(r.Body)
			_, _ = fmt.Fprintln(w, r.Method, r.URL, r.Proto, r.Host, r.Header, r.ContentLength, r.TransferEncoding, r.Close,
				r.Trailer, len(body), string(body[:min(len(body), 50)]), err)
		}
	}
}

func post(path, headers, body string) string {
	return "POST " + path + " HTTP/1.1\r\nHost: test\r\n" + headers + "\r\n" + body
}

func sized(path string, size int) string {
	return post(path, fmt.Sprintf("Content-Length: %d\r\n", size), text(size))
}

const (
	chunked    = "Transfer-Encoding: chunked\r\n"
	chunks     = "3\r\nabc\r\n2;ext=1\r\nde\r\n0\r\n"
	continuing = "Expect: 100-continue\r\nContent-Length: 3\r\n"
)

// wellFormed and malformed are short enough to be split at every byte.
var wellFormed = []string{
	get("/"), get("/a%20b?c") + get("/second"), sized("/", 5), sized("/?write=1", 5), sized("/", 2) + "\r\n",
	post("/", chunked, chunks+"\r\n"), post("/?write=1", chunked, chunks+"\r\n"),
	post("/", chunked+"Trailer: Sum\r\n", chunks+"Sum: 5\r\nExtra: x\r\n\r\n"),
	post("/", continuing, "abc"), post("/", "Content-Length: 3\r\nContent-Length: 3\r\n", "abc"),
	"GET / HTTP/1.1\nHost: test\nA: b\n\n", "GET / HTTP/1.1\r\nHost: test\r\nA: b\r\n c\r\n\r\n",
	"GET / HTTP/1.1\r\nHost:\r\n\r\n", "GET http://other/ HTTP/1.1\r\nhOsT: test\r\n\r\n",
	"GET / HTTP/1.0\r\n\r\n", "GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n",
	"HEAD / HTTP/1.1\r\nHost: test\r\n\r\n", "OPTIONS * HTTP/1.1\r\nHost: test\r\n\r\n",
	"GET / HTTP/1.1\r\nHost: test\r\nConnection: close\r\n\r\n",
}

var malformed = []string{
	"GET / HTTP/1.1\r\n\r\n", "GET http://other/ HTTP/1.1\r\n\r\n", "GET / HTTP/1.1\r\nX: y\r\n Host: a\r\n\r\n",
	"GET / HTTP/1.1\r\nHost: a\r\nHost: b\r\n\r\n", "GET / HTTP/1.1\r\nHost: a b\r\n\r\n",
	"GET http://other/ HTTP/1.1\r\nHost: a b\r\n\r\n",
	post("/", "Content-Length: 3\r\nContent-Length: 4\r\n", "abcd"), post("/", "Content-Length: -1\r\n", ""),
	post("/", "Transfer-Encoding: gzip\r\n", ""), post("/", chunked+chunked, "0\r\n\r\n"),
	post("/", chunked, "x\r\n"), post("/?write=1", chunked, "3\r\nabcde\r\n"),
	post("/", "Content-Length : 3\r\n", "abc"), "garbage\r\n",
}

func others() []string {
	requests := []string{
		"", "\r\n", "GET /\r\n\r\n", "GET / HTTP/2.0\r\nHost: a\r\n\r\n", "GET / HTTP/0.9\r\n\r\n", "GET / HTTP/1.7\r\nHost: a\r\n\r\n",
		"G\x00T / HTTP/1.1\r\nHost: a\r\n\r\n", "GET /\x7f HTTP/1.1\r\nHost: a\r\n\r\n", "GET nopath HTTP/1.1\r\nHost: a\r\n\r\n",
		"CONNECT a:1 HTTP/1.1\r\n\r\n", "\x16\x03\x01\x02\x00\x01\n",
		post("/", "A: b\x00c\r\n", ""), post("/", "A\x01: b\r\n", ""), post("/", "no colon\r\n", ""), post("/", "A: b\rc\r\n", ""),
		post("/", "Content-Length: +3\r\n", "abc"), post("/", "Content-Length: 99999999999999999999\r\n", ""),
		post("/?write=1", "Content-Length: 100000\r\n", "short"),
		post("/", "Transfer-Encoding: gzip, chunked\r\n", "0\r\n\r\n"), post("/", "Transfer-Encoding: identity\r\n", ""),
		post("/", chunked, "3\nabc\n0\n\n"), post("/", chunked+"Trailer: Content-Length\r\n", "0\r\n\r\n"),
		post("/", "Expect: magic\r\n", ""), post("/?write=1", continuing, ""), post("/?status=100&all", continuing, "abc"),
		post("/", "Expect: 100-continue\r\n", ""), post("/?write=1", "Connection: close\r\nContent-Length: 3\r\n", "abc"),
		"POST / HTTP/1.0\r\n" + continuing + "\r\nabc",
		sized("/", 1<<20), sized("/?write=1", 200<<10), sized("/?write=1", 300<<10), sized("/?read=100000&write=1", 300<<10),
		sized("/?close&write=1", 10), sized("/?flush", 10), sized("/?read=3&write=5000", 10),
		post("/?write=1", chunked, strings.Repeat("1000\r\n"+text(4096)+"\r\n", 70)+"0\r\n\r\n"),
		post("/", "Long: "+text(60<<10)+"\r\n", ""), post("/", "Long: "+text(80<<10)+"\r\n", ""),
		strings.Repeat(get("/?write=3000"), 100), get("/") + get("/?panic") + get("/"),
	}
	for _, script := range []string{
		"write=0", "write=2048", "write=2049", "write=1000&write=1000&write=1000", "write=1&write=100000&write=1", "html", "html&write=9000",
		"write=32768", "write=32769", "set=Content-Type:a/b&write=1", "set=Content-Type:a/b~Evil:+x&write=1", "set=Content-Type:a/b&status=304",
		"flush", "html&flush&write=5", "status=404&status=500", "status=204&write=1", "status=599", "status=42",
		"set=Content-Type:a/b&set=Content-Length:5&status=304", "set=Content-Length:5&status=204",
		"set=Content-Length:5&write=5", "set=Content-Length:5&write=3", "set=Content-Length:5&write=9",
		"set=Content-Length:70000&write=70000", "suppress=Content-Length&write=1", "suppress=Date&suppress=Content-Type&html",
		"set=Content-Encoding:br&html", "set=Connection:close&write=1", "set=Connection:keep-alive&write=1",
		"set=Transfer-Encoding:chunked&write=1", "set=Transfer-Encoding:identity&write=1",
		"set=A:1&set=A:2&status=201&set=B:late", "set=A:x~Evil:+y~~body&write=1", "set=Connection:x~Evil&write=1",
		"set=Trailer:Sum&write=1&set=Sum:1~Evil", "set=Trailer:Sum,+Host&set=Sum:early&write=1&set=Host:a", "flush&set=Trailer:Late:1",
		"write=1&panic", "write=1&flush&panic",
	} {
		for _, form := range []string{"GET %s HTTP/1.1\r\nHost: a", "HEAD %s HTTP/1.1\r\nHost: a", "GET %s HTTP/1.0", "GET %s HTTP/1.0\r\nConnection: keep-alive"} {
			requests = append(requests, fmt.Sprintf(form+"\r\n\r\n", "/?"+script))
		}
	}
	return append(requests, get("/?set=Transfer-Encoding:chunked&set=Content-Length:1&write=1"), get("/?set=Content-Length:x&write=3"),
		get("/?set=Link:a&status=103&write=1"))
}

// transcript sends the pieces and one more request, which is answered only if the
// connection has stayed open. It describes all that comes back.
func transcript(t *testing.T, addr net.Addr, pieces ...string) string {
	c := connect(t, addr, "")
	defer c.Close()
	sent := make(chan struct{})
	defer func() { <-sent }()
	go func() {
		defer close(sent)
		last := len(pieces) - 1
		for _, piece := range pieces[:last] {
			c.send(piece)
			time.Sleep(200 * time.Microsecond)
		}
		c.send(pieces[last] + get("/?status=202"))
		_ = c.CloseWrite()
	}()
	var seen strings.Builder
	method, _, _ := strings.Cut(strings.Join(pieces, ""), " ")
	for {
		response, err := http.ReadResponse(c.reader, &http.Request{Method: method})
		if err != nil {
			return seen.String()
		}
		body, err := io.ReadAll(response.Body)
		if response.Header["Date"] != nil {
			response.Header.Set("Date", "now")
		}
		_, _ = fmt.Fprintln(&seen, response.Proto, response.Status, response.Header, response.TransferEncoding, "close:", response.Close,
			"cut:", err != nil, response.Trailer, len(body), string(body[:min(len(body), 300)]), string(body) == text(len(body)))
	}
}

func reference(t *testing.T, h http.HandlerFunc) net.Addr {
	server := httptest.NewUnstartedServer(h)
	server.Config.ErrorLog, server.Config.MaxHeaderBytes = log.New(io.Discard, "", 0), uvhttp.DefaultMaxHeaderBytes
	server.Start()
	t.Cleanup(server.Close)
	return server.Listener.Addr()
}

func TestItAnswersAsNetHTTPDoes(t *testing.T) {
	testkit.NoLeaks(t)
	theirs := reference(t, scripted)
	onLoop := serve(t, uvhttp.OnLoop(http.HandlerFunc(scripted))).Addr()
	offLoop := serve(t, uvhttp.OffLoop(http.HandlerFunc(scripted))).Addr()
	for _, request := range append(append(others(), wellFormed...), malformed...) {
		want := transcript(t, theirs, request)
		assert.Equal(t, want, transcript(t, onLoop, request), "%.200q", request)
		assert.Equal(t, want, transcript(t, offLoop, request), "OffLoop: %.200q", request)
	}
}

func TestEverySplitOfARequestGetsTheSameAnswer(t *testing.T) {
	testkit.NoLeaks(t)
	theirs, ours := reference(t, scripted), serve(t, uvhttp.OnLoop(http.HandlerFunc(scripted))).Addr()
	for _, request := range append(malformed, wellFormed...) {
		want := transcript(t, theirs, request)
		assert.NotEmpty(t, want)
		assert.Equal(t, want, transcript(t, ours, strings.Split(request, "")...), "%q, a byte at a time", request)
		for at := 1; at < len(request) && !testing.Short(); at++ {
			assert.Equal(t, want, transcript(t, ours, request[:at], request[at:]), "%q, split at %d", request, at)
		}
	}
}

// docs/differences.md gives the reason for each.
func TestWhereItDiffersFromNetHTTP(t *testing.T) {
	testkit.NoLeaks(t)
	handler := func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/limited" {
			_, _ = io.ReadAll(http.MaxBytesReader(w, r.Body, 1))
			return
		}
		scripted(w, r)
	}
	theirs, ours := reference(t, handler), serve(t, uvhttp.OnLoop(http.HandlerFunc(handler))).Addr()
	for request, marks := range map[string][2]string{
		"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n":                                 {"200 OK", "505 HTTP Version Not Supported"},
		sized("/?flush&all", 3):                                            {"invalid Read on closed Body", "3 abc <nil>"},
		post("/", "Content-Length: 1000\r\n", "cut"):                       {"close: false", "close: true"},
		"GET /?set=Content-Length:x&write=1 HTTP/1.0\r\n\r\n":              {"^$", "200 OK"},
		post("/", "content-length: 4\r\n"+chunked, chunks+"\r\n"):          {"202 Accepted", `^HTTP/1.1 400 .*close: true.*\n$`},
		"POST / HTTP/1.0\r\nConnection: keep-alive\r\n" + chunked + "\r\n": {"202 Accepted", `^HTTP/1.1 400 .*close: true.*\n$`},
		sized("/limited", 10):                                              {"close: true", "202 Accepted"},
		"GET /?status=103 HTTP/1.0\r\n\r\n":                                {"103 Early Hints", "^HTTP/1.0 200 OK"},
	} {
		assert.Regexp(t, marks[0], transcript(t, theirs, request))
		assert.Regexp(t, marks[1], transcript(t, ours, request))
	}
}

package uvhttp_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

// A caseServer records a request, and sends the reply that it was last given.
type caseServer struct {
	*fakeServer
	mu      sync.Mutex
	current clientCase
	split   bool
	seen    string
}

func startCaseServer(t *testing.T) *caseServer {
	s := new(caseServer)
	s.fakeServer = startFake(t, nil, func(c fakeConn) {
		for used := 0; ; used++ {
			r := c.head()
			switch {
			case r == nil:
				return
			case r.URL.Path == "/again":
				say(c, fmt.Sprint("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\nreused: ", used > 0))
				return
			case r.URL.Path == "/refused":
				c.untilClosed()
				return
			case !s.answer(c, r):
				return
			}
		}
	})
	return s
}

func (s *caseServer) answer(c fakeConn, r *http.Request) (stays bool) {
	if r.Header["Expect"] != nil && r.ContentLength != 0 {
		say(c, "HTTP/1.1 100 Continue\r\n\r\n")
	}
	body, err := io.ReadAll(r.Body)
	s.mu.Lock()
	s.seen = fmt.Sprintln(r.Method, r.RequestURI, r.Host, r.Header, r.TransferEncoding, r.Close, string(body), err, r.Trailer)
	current, piece := s.current, len(s.current.reply)+1
	if s.split && piece < 1000 {
		piece = 1
	}
	s.mu.Unlock()
	for part := range slices.Chunk([]byte(current.reply), piece) {
		_, _ = c.Write(part)
	}
	return !current.hangUp
}

// A traceLog has the names of the hooks that were called.
type traceLog struct {
	mu    sync.Mutex
	names []string
}

func (l *traceLog) add(name ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.names = append(l.names, strings.TrimSpace(fmt.Sprintln(name...)))
}

func (l *traceLog) all() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.names)
}

// report describes all that the server and the caller can see of a case.
func (s *caseServer) report(t *testing.T, transport http.RoundTripper, c clientCase, split bool) string {
	s.mu.Lock()
	s.current, s.split = c, split
	s.mu.Unlock()
	var hooks traceLog
	r := newRequest(t, "", s.url, nil)
	r = r.WithContext(httptrace.WithClientTrace(r.Context(), &httptrace.ClientTrace{
		GotFirstResponseByte: func() { hooks.add("first byte") },
		Got100Continue:       func() { hooks.add("continue") },
		Got1xxResponse: func(code int, header textproto.MIMEHeader) error {
			hooks.add(code, header)
			return nil
		},
	}))
	r.Method = c.method
	if c.change != nil {
		c.change(r)
	}
	sent := r.Header.Clone()
	outcome := "error"
	if response, err := transport.RoundTrip(r); err == nil {
		body, err := io.ReadAll(response.Body)
		_, writable := response.Body.(io.Writer)
		outcome = fmt.Sprintln(response.Status, response.Proto, response.Header, response.ContentLength, response.TransferEncoding,
			response.Close, response.Uncompressed, response.Request == r, response.Body == http.NoBody, writable, string(body), err, response.Trailer,
			response.Body.Close(), response.Body.Close() == nil)
	}
	assert.Equal(t, sent, r.Header, "the caller's header")
	again := bodyOf(testkit.Must(transport.RoundTrip(newRequest(t, "", s.url+"/again", nil))))
	if strings.Contains(outcome, "gzip: invalid") {
		again = "" // it depends on how much had arrived
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return fmt.Sprintln(s.seen, outcome, hooks.all(), again)
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// ourTransports are the ways to send a request, for the test's own goroutine.
func ourTransports(t *testing.T) map[string]http.RoundTripper {
	l := testkit.StartLoop(t)
	inTask := func(transport http.RoundTripper) roundTripFunc {
		return func(r *http.Request) (*http.Response, error) {
			return uv.Call(t.Context(), l, func(*uv.Task) (*http.Response, error) { return transport.RoundTrip(r) })
		}
	}
	return map[string]http.RoundTripper{
		"from a goroutine": uvhttp.NewTransport(l), "from a task": inTask(uvhttp.NewTransport(l)),
		"OffLoopTransport": inTask(uvhttp.OffLoopTransport(l, theirTransport(t))),
	}
}

func theirTransport(t *testing.T) *http.Transport {
	transport := &http.Transport{ExpectContinueTimeout: time.Minute}
	t.Cleanup(transport.CloseIdleConnections)
	return transport
}

func TestTheClientBehavesAsNetHTTPsDoes(t *testing.T) {
	s, theirs := startCaseServer(t), theirTransport(t)
	ours := ourTransports(t)
	for i, c := range append(requestCases(), replyCases()...) {
		want := s.report(t, theirs, c, false)
		for name, transport := range ours {
			got := s.report(t, transport, c, false)
			// Both give a body 200 ms to show that it is empty, and an upload 50 ms to end, which an
			// overloaded machine may miss.
			for tries := 0; got != want && c.change != nil && tries < 3; tries++ {
				want, got = s.report(t, theirs, c, false), s.report(t, transport, c, false)
			}
			assert.True(t, want == got, "%s, case %d: %.60q\nwant %.600s\ngot  %.600s", name, i, c.reply, want, got)
		}
	}
}

func TestAResponseThatComesByteByByteIsTheSame(t *testing.T) {
	s := startCaseServer(t)
	ours := uvhttp.NewTransport(testkit.StartLoop(t))
	for _, c := range replyCases() {
		whole, _, _ := strings.Cut(s.report(t, ours, c, false), "[first byte")
		split, _, _ := strings.Cut(s.report(t, ours, c, true), "[first byte")
		assert.True(t, whole == split, "%.60q\nwhole %.600s\nsplit %.600s", c.reply, whole, split)
	}
}

func TestTheClientRefusesWhatNetHTTPsDoesAndClosesTheBodyOnce(t *testing.T) {
	s := startCaseServer(t)
	transports := ourTransports(t)
	transports["net/http"] = theirTransport(t)
	for i, change := range refusedRequests {
		for name, transport := range transports {
			r := newRequest(t, "POST", s.url+"/refused", nil)
			change(r)
			body, watched := r.Body.(*watchedBody)
			_, err := transport.RoundTrip(r)
			assert.Error(t, err, "%s, case %d", name, i)
			if watched && name != "net/http" && name != "OffLoopTransport" {
				<-body.closed
				assert.EqualValues(t, 1, body.closes.Load(), "%s, case %d", name, i)
				assert.Equal(t, strings.Contains(err.Error(), "bad body"), errors.Is(err, errBadBody), "%s, case %d", name, i)
			}
		}
	}
}

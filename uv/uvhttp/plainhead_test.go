package uvhttp

import (
	"bufio"
	"bytes"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var plainRequests = []string{
	"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n",
	"GET /a/b_c-d.e?x=1&y=%20#z HTTP/1.1\r\nhost:[::1]:80\r\nsec-ch-ua: \"é\"\t \r\nEmpty:\r\nConnection: a, Close\r\n\r\nGET",
	"PUT //a%2Fb/~? HTTP/1.1\r\nContent-Length: 003\r\nHost: h\r\nExpect: 100-continue\r\n\r\nabcdef",
	"POST /short HTTP/1.1\r\nHost: h\r\nContent-Length: 9\r\n\r\nabc",
}

var plainResponses = []string{
	"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nConnection: keep-alive\r\n\r\nokHTTP",
	"HTTP/1.1 404\r\ncontent-length:0\r\nDate: today\r\n\r\n",
	"HTTP/1.1 503  Not now \r\nContent-Length: 9\r\n\r\nshort",
}

// readerOf has filled its buffer.
func readerOf(message []byte) *bufio.Reader {
	reader := bufio.NewReader(bytes.NewReader(message))
	_, _ = reader.Peek(1)
	return reader
}

// aftermath is what follows the reading of a head.
type aftermath struct {
	hasBody    bool
	body, rest []byte
	err        error
}

func drain(body *io.ReadCloser, reader io.Reader) (a aftermath) {
	a.hasBody = *body != http.NoBody
	a.body, a.err = io.ReadAll(*body)
	a.rest, _ = io.ReadAll(reader)
	*body = nil
	return a
}

func compareRequest(t *testing.T, message []byte) (plain bool) {
	ours, theirs := readerOf(message), readerOf(message)
	got := readPlainRequest(ours, len(message))
	if got == nil {
		rest, _ := io.ReadAll(ours)
		require.Equal(t, string(message), string(rest), "what is not plain is left unread")
		return false
	}
	want, err := http.ReadRequest(theirs)
	require.NoError(t, err, "%q", message)
	require.Nil(t, validate(want, message), "%q", message)
	require.Equal(t, drain(&want.Body, theirs), drain(&got.Body, ours), "%q", message)
	require.Equal(t, want, got, "%q", message)
	return true
}

func compareResponse(t *testing.T, message []byte) (plain bool) {
	ours, theirs, request := readerOf(message), readerOf(message), &http.Request{Method: http.MethodGet}
	got := readPlainResponse(ours, len(message), request) //nolint:bodyclose // it is in memory
	if got == nil {
		rest, _ := io.ReadAll(ours)
		require.Equal(t, string(message), string(rest), "what is not plain is left unread")
		return false
	}
	want, err := http.ReadResponse(theirs, request) //nolint:bodyclose // so is this
	require.NoError(t, err, "%q", message)
	require.Equal(t, drain(&want.Body, theirs), drain(&got.Body, ours), "%q", message)
	require.Equal(t, want, got, "%q", message)
	return true
}

func fuzzWith(f *testing.F, seeds []string, compare func(*testing.T, []byte) bool) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, message []byte) { compare(t, message) })
}

func FuzzPlainRequest(f *testing.F)  { fuzzWith(f, plainRequests, compareRequest) }
func FuzzPlainResponse(f *testing.F) { fuzzWith(f, plainResponses, compareResponse) }

func TestPlainHeadsAreReadAsPackageHTTPReadsThem(t *testing.T) {
	pieces := []string{
		"", " ", "\t", "\r", "\n", "\r\n", "\x00", "\x7f", "\xff", ":", "?", "%", "+", "-", "/", "*", "0", "1", "204", "304",
		"Host: h\r\n", "Host:\r\n", "Content-Length: 1\r\n", "Transfer-Encoding: chunked\r\n", "Trailer: A\r\n",
		"Pragma: no-cache\r\n", "Connection: close\r\n", " folded\r\n", "A: 1\r\na: 2\r\n", "CONNECT", "HTTP/1.0",
	}
	random := rand.New(rand.NewPCG(1, 2))
	check := func(seeds []string, compare func(*testing.T, []byte) bool) {
		for _, seed := range seeds {
			assert.True(t, compare(t, []byte(seed)), "%q is plain", seed)
			for at := range len(seed) {
				for _, piece := range pieces {
					end := min(at+random.IntN(2)*random.IntN(4), len(seed))
					compare(t, slices.Replace([]byte(seed), at, end, []byte(piece)...))
				}
			}
		}
	}
	check(plainRequests, compareRequest)
	check(plainResponses, compareResponse)
}

func TestAPlainHeadPastTheLimitIsLeftUnread(t *testing.T) {
	message := []byte(plainRequests[0])
	assert.Nil(t, readPlainRequest(readerOf(message), len(message)-1))
}

func TestAddingToAPlainHeadersFieldLeavesTheNextAlone(t *testing.T) {
	r := readPlainRequest(readerOf([]byte("GET / HTTP/1.1\r\nA: 1\r\nB: 2\r\nHost: h\r\n\r\n")), 100)
	r.Header.Add("A", "3")
	assert.Equal(t, http.Header{"A": {"1", "3"}, "B": {"2"}}, r.Header)
}

package uvhttp_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvws"
)

var mixText = text(300_000)

// answerMix replies with the request's id and body, unless the query says to misbehave.
func answerMix(w http.ResponseWriter, r *http.Request) {
	id, mode, _ := strings.Cut(r.URL.RawQuery, "&")
	if mode == "early" {
		http.Error(w, id, http.StatusForbidden)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	say(w, id)
	if mode == "cut" {
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
	_, _ = w.Write(body)
}

// sendMix makes one random request, which must fail or get all of its own answer.
func sendMix(t *testing.T, transport http.RoundTripper, url string, random *rand.Rand) {
	id, mode := strconv.Itoa(random.Int()), []string{"", "", "", "", "early", "cut"}[random.IntN(6)]
	payload := mixText[:random.IntN([]int{1, 100, 5000, len(mixText)}[random.IntN(4)])]
	ctx, hurried := t.Context(), random.IntN(4) == 0
	if hurried {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, time.Duration(random.IntN(3000))*time.Microsecond)
		defer cancel()
	}
	r := newRequest(t, "POST", fmt.Sprint(url, "?", id, "&", mode), strings.NewReader(payload)).WithContext(ctx)
	if random.IntN(2) == 0 {
		r.Body, r.GetBody, r.ContentLength = unsized(payload), nil, []int64{-1, r.ContentLength}[random.IntN(2)]
	}
	response, err := transport.RoundTrip(r)
	if err != nil {
		_, ours := transport.(*uvhttp.Transport) // net/http's can fail a request for another's fault
		assert.True(t, hurried || mode != "" || !ours, "%v", err)
		return
	}
	defer response.Body.Close()
	if random.IntN(8) == 0 {
		return
	}
	switch body, err := io.ReadAll(response.Body); {
	case err != nil:
		assert.True(t, hurried || mode != "", "%v", err)
	case mode == "early":
		assert.Equal(t, id+"\n", string(body))
	default:
		assert.True(t, mode == "" && id+payload == string(body), "mode %q, %d of %d bytes", mode, len(body), len(id+payload))
	}
}

func TestARandomMixOfRequestsNeverGetsAWrongAnswer(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		s, l := p.bridge(t, uvhttp.OnLoop(http.HandlerFunc(answerMix)))
		transport := uvhttp.OffLoopTransport(l, s.Client().Transport)
		if p == http1 {
			transport = uvhttp.NewTransport(l)
		}
		var senders []*uv.Promise[struct{}]
		testkit.On(l, func(tk *uv.Task) []struct{} {
			for seed := range uint64(6) {
				send := func() {
					for random, left := rand.New(rand.NewPCG(seed, 0)), 40; left > 0; left-- {
						sendMix(t, transport, s.URL, random)
					}
				}
				if seed%2 == 0 {
					senders = append(senders, testkit.Task(l, func(*uv.Task) { send() }))
				} else {
					senders = append(senders, uv.Go(l, func(context.Context) (none struct{}, _ error) { send(); return none, nil }))
				}
			}
			return testkit.Must(uv.All(l, senders...).Await(tk))
		})
		assert.NotContains(t, s.log.String(), "panic")
	})
}

func TestAWebSocketUnderABridge(t *testing.T) {
	l := testkit.StartLoop(t)
	s := httptest.NewTLSServer(uvhttp.Bridge(l, func(_ *uv.Task, w http.ResponseWriter, r *http.Request) {
		conn := testkit.Must(uvws.Accept(w, r, uvws.Config{}))
		conn.OnMessage(func(m uvws.Message) { testkit.Must(conn.Send(m)) })
	}))
	defer s.Close()
	status := testkit.On(l, func(tk *uv.Task) uvws.Status {
		config := uvws.Config{TLS: s.Client().Transport.(*http.Transport).TLSClientConfig}
		conn := testkit.Must(uvws.Dial(t.Context(), l, strings.Replace(s.URL, "http", "ws", 1), config).Await(tk))
		testkit.Must(conn.Send(uvws.Message{Data: []byte(mixText)}))
		assert.True(t, mixText == string(testkit.Must(conn.Receive(t.Context(), tk)).Data))
		closed, r := uv.WithResolvers[uvws.Status](l)
		conn.OnClose(r.Resolve)
		uv.Go(l, func(ctx context.Context) (none struct{}, _ error) { return none, s.Config.Shutdown(ctx) })
		return testkit.Must(closed.Await(tk))
	})
	assert.EqualValues(t, 1001, status.Code)
}

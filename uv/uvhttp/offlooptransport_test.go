package uvhttp_test

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptrace"
	"net/http/httputil"
	"net/textproto"
	"net/url"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvio"
)

func TestAReverseProxyOnTheLoopBetweenBothBridges(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		left := make(chan struct{})
		upstream := p.start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if h := plainHandlers[r.URL.Path[1:]]; h != nil {
				h(w, r)
				return
			}
			w.(http.Flusher).Flush()
			<-r.Context().Done()
			close(left)
		}))
		proxy := httputil.NewSingleHostReverseProxy(testkit.Must(url.Parse(upstream.URL)))
		s, l := p.bridge(t, uvhttp.OnLoop(proxy))
		proxy.Transport, proxy.ErrorLog = uvhttp.OffLoopTransport(l, upstream.Client().Transport), log.New(io.Discard, "", 0)

		assert.True(t, text(3<<20) == bodyOf(s.get("/large")))
		assert.Contains(t, bodyOf(testkit.Must(s.Client().Post(s.URL+"/request", "", unsized("posted")))), "posted")
		response := s.get("/trailers")
		assert.Equal(t, "body", bodyOf(response))
		assert.Equal(t, "1", response.Trailer.Get("Declared"))
		var hints traceLog
		ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{Got1xxResponse: func(_ int, header textproto.MIMEHeader) error {
			hints.add(header.Get("Link"))
			return nil
		}})
		assert.Equal(t, "body", bodyOf(testkit.Must(s.Client().Do(newRequest(t, "GET", s.URL+"/hints", nil).WithContext(ctx)))))
		assert.Equal(t, []string{"</a>", "</b>"}, hints.all())

		require.NoError(t, s.get("/endless").Body.Close())
		<-left
	})
}

func TestOffLoopTransportEndsWithItsContextOrItsLoop(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		arrived, left := make(chan struct{}, 4), make(chan struct{}, 4)
		s := p.start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/body" {
				w.(http.Flusher).Flush()
			}
			arrived <- struct{}{}
			<-r.Context().Done()
			left <- struct{}{}
		}))
		cause := errors.New("the cause")
		require.NoError(t, uv.Run(func(l *uv.Loop) {
			client := uvhttp.Client(l)
			client.Transport = uvhttp.OffLoopTransport(l, s.Client().Transport)
			assert.ErrorIs(t, testkit.ErrorOf(client.Get(s.URL)), uvio.ErrWouldWait)
			testkit.Task(l, func(tk *uv.Task) {
				ctx, cancel := context.WithCancelCause(t.Context())
				head := uvhttp.FetchContext(ctx, l, s.URL)
				body := uvhttp.ReadBody(l, testkit.Must(uvhttp.FetchContext(ctx, l, s.URL+"/body").Await(tk)), 100)
				outcomes := []*uv.Promise[error]{errorOf(head), errorOf(body)}
				uvhttp.Fetch(l, s.URL)
				kept := testkit.Must(uvhttp.Fetch(l, s.URL+"/body").Await(tk))
				defer runtime.KeepAlive(kept)
				for range 4 {
					receiveIn(t, tk, arrived)
				}
				cancel(cause)
				for _, err := range testkit.Must(uv.All(l, outcomes...).Await(tk)) {
					assert.ErrorIs(t, err, cause)
				}
				receiveIn(t, tk, left)
				receiveIn(t, tk, left)
				l.Stop()
			})
		}))
		<-left
		<-left
	})
}

func errorOf[T any](p *uv.Promise[T]) *uv.Promise[error] {
	return uv.Handle(p, func(_ T, err error, r uv.Resolver[error]) { r.Resolve(err) })
}

func TestOffLoopTransportReadsOnlyWhatIsAskedFor(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		reads := 0
		endless := watchBody(readFunc(func(p []byte) (int, error) {
			reads++
			turnLoop(l)
			return len(p), nil
		}))
		transport := uvhttp.OffLoopTransport(l, roundTripFunc(func(r *http.Request) (*http.Response, error) {
			if r.Method == http.MethodPut {
				panic("bad transport")
			}
			return &http.Response{Body: endless}, nil
		}))
		body := testkit.Must(transport.RoundTrip(newRequest(t, "GET", "http://server.invalid", nil))).Body
		for range 3 {
			testkit.Must(body.Read(make([]byte, 10)))
			testkit.Must(l.Sleep(time.Millisecond).Await(tk))
		}
		assert.NoError(t, body.Close())
		receiveIn(t, tk, endless.closed)
		assert.Equal(t, 1, reads)
		assert.ErrorAs(t, testkit.ErrorOf(transport.RoundTrip(newRequest(t, "PUT", "http://server.invalid", nil))), new(*uv.PanicError))
	})
}

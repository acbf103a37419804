package uvhttp_test

import (
	"compress/gzip"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/netip"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// against runs body in a task, beside a net/http server.
func against(t *testing.T, h http.HandlerFunc, body func(tk *uv.Task, client *http.Client, url string)) {
	testkit.NoLeaks(t)
	url := "http://" + reference(t, h).String()
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) { body(tk, uvhttp.Client(l), url) })
}

func transportOf(client *http.Client) *uvhttp.Transport { return client.Transport.(*uvhttp.Transport) }

// canned answers each connection's requests with the replies in turn, and then closes it.
func canned(l *uv.Loop, replies ...string) (url string) {
	server := testkit.Must(uvnet.Listen(l, "tcp", anyPort, func(s *uvnet.Socket) {
		left := replies
		s.Unref()
		s.OnData(func([]byte) {
			_, _ = s.Send([]byte(left[0]))
			if len(left) == 1 {
				s.OffData()
				s.End()
			}
			left = left[1:]
		})
	}))
	server.Unref()
	return "http://" + server.Addr().String()
}

func TestRedirectsCookiesAndKeepAlive(t *testing.T) {
	against(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/login" {
			http.SetCookie(w, &http.Cookie{Name: "from", Value: r.RemoteAddr})
			http.Redirect(w, r, "/home", http.StatusTemporaryRedirect)
			return
		}
		assert.Equal(t, r.RemoteAddr, testkit.Must(r.Cookie("from")).Value, "the same connection")
		echo(w, r)
	}, func(_ *uv.Task, client *http.Client, url string) {
		client.Jar = testkit.Must(cookiejar.New(nil))
		assert.Equal(t, "posted twice", bodyOf(testkit.Must(client.Post(url+"/login", "", strings.NewReader("posted twice")))))
		assert.Empty(t, bodyOf(testkit.Must(client.Head(url))))
	})
}

func TestBodiesStreamBothWaysAtOnce(t *testing.T) {
	against(t, func(w http.ResponseWriter, r *http.Request) {
		control := http.NewResponseController(w)
		require.NoError(t, errors.Join(control.EnableFullDuplex(), control.Flush()))
		for piece := make([]byte, 32<<10); ; _ = control.Flush() {
			n, err := r.Body.Read(piece)
			_, _ = w.Write(piece[:n])
			if err != nil {
				return
			}
		}
	}, func(tk *uv.Task, client *http.Client, url string) {
		assert.True(t, text(16<<20) == bodyOf(testkit.Must(client.Post(url, "", strings.NewReader(text(16<<20))))))

		blocking, feed := io.Pipe()
		response := testkit.Must(client.Post(url, "", blocking))
		for _, word := range []string{"one", "two"} {
			uv.Go(tk.Loop(), func(context.Context) (int, error) { return io.WriteString(feed, word) })
			assert.Equal(t, word, string(testkit.Must(io.ReadAll(io.LimitReader(response.Body, 3)))))
		}
		require.NoError(t, feed.Close())
		assert.Empty(t, bodyOf(response))

		download := testkit.Must(client.Post(url, "", strings.NewReader(text(1<<20))))
		assert.True(t, text(1<<20) == bodyOf(testkit.Must(client.Post(url, "", download.Body))))
	})
}

func TestAContextCancels(t *testing.T) {
	against(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/body" {
			w.(http.Flusher).Flush()
		}
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}, func(tk *uv.Task, client *http.Client, url string) {
		ctx, cancel := context.WithCancel(t.Context())
		request := func(path string, body io.Reader) *http.Request {
			return testkit.Must(http.NewRequestWithContext(ctx, http.MethodPost, url+path, body))
		}
		response := testkit.Must(uvhttp.FetchRequest(tk.Loop(), request("/body", nil)).Await(tk))
		neverEnds, _ := io.Pipe()
		tk.Loop().SetTimeout(brief, cancel)
		assert.ErrorIs(t, testkit.ErrorOf(client.Do(request("/", neverEnds))), context.Canceled)
		assert.ErrorIs(t, testkit.ErrorOf(io.ReadAll(response.Body)), context.Canceled)
		assert.ErrorIs(t, testkit.ErrorOf(client.Do(request("/", nil))), context.Canceled)

		client.Timeout = brief
		assert.True(t, os.IsTimeout(testkit.ErrorOf(client.Get(url))))
		client.Timeout, transportOf(client).StallTimeout = 0, brief
		assert.ErrorIs(t, testkit.ErrorOf(client.Get(url)), os.ErrDeadlineExceeded)
	})
}

func TestEightDownloadsRunAtOnceWhileThePoolIsBusy(t *testing.T) {
	var inside sync.WaitGroup
	inside.Add(8)
	against(t, func(w http.ResponseWriter, _ *http.Request) {
		inside.Done()
		inside.Wait()
		say(w, text(1<<20))
	}, func(tk *uv.Task, _ *http.Client, url string) {
		l := tk.Loop()
		defer testkit.BlockPool(t, l.Raw())()
		var downloads []*uv.Promise[[]byte]
		for range 8 {
			downloads = append(downloads, uv.ThenPromise(uvhttp.Fetch(l, url), func(response *http.Response) *uv.Promise[[]byte] {
				return uvhttp.ReadBody(l, response, 1<<20)
			}))
		}
		for _, body := range testkit.Must(uv.All(l, downloads...).Await(tk)) {
			assert.True(t, text(1<<20) == string(body))
		}
	})
}

func TestGzipAndLimitsAndBodiesLeftUnread(t *testing.T) {
	against(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept-Encoding") != "gzip" {
			say(w, text(8<<20))
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		defer zipped.Close()
		say(zipped, text(100_000))
	}, func(tk *uv.Task, client *http.Client, url string) {
		assert.True(t, text(100_000) == bodyOf(testkit.Must(client.Get(url))))
		_, err := uvhttp.ReadBody(tk.Loop(), testkit.Must(client.Get(url)), 99_999).Await(tk)
		assert.ErrorAs(t, err, new(*http.MaxBytesError))

		transportOf(client).DisableCompression = true
		forgotten := testkit.Must(client.Get(url)) // and still the loop ends
		assert.Empty(t, forgotten.Header.Get("Content-Encoding"))
		tk.Loop().NextTick(func() {
			assert.ErrorIs(t, testkit.ErrorOf(forgotten.Body.Read(make([]byte, 1))), uvio.ErrWouldWait)
			assert.ErrorIs(t, testkit.ErrorOf(client.Get(url)), uvio.ErrWouldWait)
		})
	})
}

func TestOddAndBrokenResponses(t *testing.T) {
	const ok = "HTTP/1.1 200 OK\r\n"
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		client := uvhttp.Client(l)
		fetch := func(url string) (string, error) {
			response, err := client.Get(url)
			if err != nil {
				return "", err
			}
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			return string(body), err
		}
		assert.Equal(t, "until closed", testkit.Must(fetch(canned(l, "HTTP/1.1 103 Early Hints\r\n\r\n"+ok+"\r\nuntil closed"))))
		for reply, want := range map[string]error{
			"":                                  io.ErrUnexpectedEOF,
			ok + "Content-Le":                   nil,
			ok + "Content-Length: 9\r\n\r\ncut": io.ErrUnexpectedEOF,
			ok + chunked + "\r\n3\r\nabc\r\n":   io.ErrUnexpectedEOF,
			"nonsense\r\n\r\n":                  nil,
			ok + "Long: " + text(300<<10):       uvhttp.ErrHeaderTooLarge,
			strings.Repeat("HTTP/1.1 100 Continue\r\n\r\n", 20_000): uvhttp.ErrHeaderTooLarge,
		} {
			_, err := fetch(canned(l, reply))
			assert.Error(t, err, "%.50q", reply)
			if want != nil {
				assert.ErrorIs(t, err, want, "%.50q", reply)
			}
		}

		// Bytes after a response must never be taken for the next one.
		for _, size := range []int{4, 30_000} {
			url := canned(l, fmt.Sprint(ok, "Content-Length: ", size, "\r\n\r\n", text(size), ok, "Content-Length: 6\r\n\r\nforged"), "")
			for range 2 {
				assert.Len(t, testkit.Must(fetch(url)), size)
			}
		}
	})
}

func TestOnlyASafeRequestIsRepeatedOnAStaleConnection(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		client, url := uvhttp.Client(l), canned(l, "HTTP/1.1 200 OK\r\n"+chunked+"\r\n2\r\n{}\r\n0\r\n\r\n", "")
		assert.Equal(t, "{}", bodyOf(testkit.Must(client.Get(url))))
		repeated := testkit.Must(client.Get(url))
		require.NoError(t, json.NewDecoder(iotest.OneByteReader(repeated.Body)).Decode(new(struct{})))
		require.NoError(t, repeated.Body.Close()) // short of its end, and yet the connection is kept
		assert.ErrorIs(t, testkit.ErrorOf(client.Post(url, "", nil)), io.ErrUnexpectedEOF)
	})
}

func TestABodyForARepeatIsClosedIfNothingCanBeDialled(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		client, url := uvhttp.Client(l), canned(l, "HTTP/1.1 204 No Content\r\n\r\n", "")
		url = strings.Replace(url, "127.0.0.1", "localhost", 1)
		dials := 0
		transportOf(client).Dialer.Lookup = func(string) *uv.Promise[[]netip.Addr] {
			dials++
			if dials > 1 {
				return uv.Rejected[[]netip.Addr](l, libuv.EAI_AGAIN)
			}
			return uv.Resolved(l, []netip.Addr{netip.MustParseAddr("127.0.0.1")})
		}
		assert.Empty(t, bodyOf(testkit.Must(client.Get(url))))

		second, feed := io.Pipe()
		request := testkit.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, url, strings.NewReader("body")))
		request.GetBody = func() (io.ReadCloser, error) { return second, nil }
		assert.ErrorIs(t, testkit.ErrorOf(client.Do(request)), libuv.EAI_AGAIN)
		require.NoError(t, feed.Close())
		assert.ErrorIs(t, testkit.ErrorOf(second.Read(nil)), io.ErrClosedPipe)
	})
}

func TestIdleConnectionsAreClosed(t *testing.T) {
	against(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Keep-Alive", r.URL.RawQuery)
		say(w, r.RemoteAddr)
	}, func(tk *uv.Task, client *http.Client, url string) {
		reused := func(query string, between func()) bool {
			first := bodyOf(testkit.Must(client.Get(url + query)))
			between()
			return first == bodyOf(testkit.Must(client.Get(url)))
		}
		assert.True(t, reused("?timeout=60", func() {}))
		assert.False(t, reused("?timeout=1", func() {}))
		assert.False(t, reused("", client.CloseIdleConnections))
		transportOf(client).IdleTimeout = time.Millisecond
		assert.False(t, reused("", func() { testkit.Must(tk.Loop().Sleep(brief).Await(tk)) }))
	})
}

func TestRequestsThatCannotBeSent(t *testing.T) {
	against(t, echo, func(_ *uv.Task, client *http.Client, url string) {
		request := testkit.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil))
		request.Header.Set("A", "b\r\nEvil: c")
		assert.ErrorContains(t, testkit.ErrorOf(client.Do(request)), `invalid header value for "A"`)
		assert.ErrorContains(t, testkit.ErrorOf(client.Get(strings.Replace(url, "http", "ftp", 1))), "unsupported protocol scheme")
		assert.ErrorContains(t, testkit.ErrorOf(client.Get("http:///path")), "no host")
		assert.ErrorContains(t, testkit.ErrorOf(client.Post(url, "", iotest.ErrReader(errors.New("bad disk")))), "bad disk")
		assert.ErrorContains(t, testkit.ErrorOf(new(uvhttp.Transport).RoundTrip(request)), "zero value")
	})
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		server := testkit.Must(uvhttp.Listen(l, anyPort, hello))
		server.Close()
		assert.ErrorIs(t, testkit.ErrorOf(uvhttp.Fetch(l, "http://"+server.Addr().String()).Await(tk)), libuv.ECONNREFUSED)
	})
}

func TestHTTPSFromOtherGoroutines(t *testing.T) {
	id := testkit.NewIdentity(t)
	s := serve(t, uvhttp.OnLoop(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "http/1.1", r.TLS.NegotiatedProtocol)
		echo(w, r)
	})), uvhttp.WithTLS(id.Server))
	url, client := "https://"+s.Addr().String(), &http.Client{Transport: uvhttp.NewTransport(s.loop)}
	assert.ErrorAs(t, testkit.ErrorOf(client.Get(url)), new(*tls.CertificateVerificationError))

	transportOf(client).Dialer.TLS = id.Client
	var clients sync.WaitGroup
	for i := range 4 {
		clients.Go(func() {
			response := testkit.Must(client.Post(url, "", strings.NewReader(text(i<<20))))
			assert.NotNil(t, response.TLS)
			assert.True(t, text(i<<20) == bodyOf(response))
		})
	}
	clients.Wait()
}

func TestSwitchingProtocols(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		response := testkit.Must(uvhttp.Fetch(l, canned(l, "HTTP/1.1 101 Switching Protocols\r\n\r\nearly ", "late")).Await(tk))
		say(response.Body.(io.Writer), "more")
		assert.Equal(t, "early late", bodyOf(response))
	})
}

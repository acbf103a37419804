package uvhttp

import (
	"io"
	"net/http"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/uv"
)

// Fetch gets url. The promise is fulfilled when the headers have come, whatever the
// status. Read the body in a task or with [ReadBody], and close it.
func Fetch(l *uv.Loop, url string) *uv.Promise[*http.Response] {
	client := Client(l)
	return uv.Async(l, func(*uv.Task) (*http.Response, error) { return client.Get(url) })
}

// FetchRequest is [Fetch] for any request. Its context cancels it, body and all.
func FetchRequest(l *uv.Loop, r *http.Request) *uv.Promise[*http.Response] {
	client := Client(l)
	return uv.Async(l, func(*uv.Task) (*http.Response, error) { return client.Do(r) })
}

// Client returns the client that [Fetch] uses on l, whose transport is a [*Transport].
// It follows redirects, and keeps no cookies until it is given a Jar.
func Client(l *uv.Loop) *http.Client {
	module.Own(l, "uvhttp.Client")
	type fetchClient struct{ http.Client }
	shared := module.Shared[fetchClient](l)
	if shared.Transport == nil {
		shared.Transport = NewTransport(l)
	}
	return &shared.Client
}

// ReadBody reads all of a response's body, and closes it. Past limit bytes, the promise
// is rejected with an [*http.MaxBytesError].
func ReadBody(l *uv.Loop, response *http.Response, limit int64) *uv.Promise[[]byte] {
	return uv.Async(l, func(*uv.Task) ([]byte, error) {
		defer response.Body.Close()
		return io.ReadAll(http.MaxBytesReader(nil, response.Body, limit))
	})
}

package uvhttp

import (
	"cmp"
	"context"
	"io"
	"net/http"

	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

// Fetch gets url. The promise is fulfilled when the headers have come, whatever the
// status. Read the body in a task or with [ReadBody], and close it.
func Fetch(l *uv.Loop, url string) *uv.Promise[*http.Response] {
	return FetchContext(context.Background(), l, url)
}

// FetchContext is [Fetch] with a context, which cancels the request, body and all.
func FetchContext(ctx context.Context, l *uv.Loop, url string) *uv.Promise[*http.Response] {
	client := Client(l)
	return uv.Async(l, func(*uv.Task) (*http.Response, error) {
		r, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return nil, err
		}
		return client.Do(r)
	})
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
	shared := uv.Shared[fetchClient](l)
	if shared.Transport == nil {
		shared.Transport = NewTransport(l)
	}
	return &shared.Client
}

// ReadBody reads all of a response's body, and closes it. Past limit bytes, the promise
// is rejected with an [*http.MaxBytesError].
func ReadBody(l *uv.Loop, response *http.Response, limit int64) *uv.Promise[[]byte] {
	return ReadBodyContext(context.Background(), l, response, limit)
}

// ReadBodyContext is [ReadBody] that closes the body if ctx ends first. The promise is then
// rejected with the cause.
func ReadBodyContext(ctx context.Context, l *uv.Loop, response *http.Response, limit int64) *uv.Promise[[]byte] {
	return uv.Async(l, func(*uv.Task) ([]byte, error) {
		defer response.Body.Close()
		switch {
		case ctx == nil:
			return nil, uverr.Refuse("uvhttp.ReadBody", uverr.ErrNilContext)
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		}
		defer l.OnDone(ctx, func(error) { _ = response.Body.Close() })()
		body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, limit))
		if err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		return body, nil
	})
}

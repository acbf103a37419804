package rewired

import (
	"net/http"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

func fetch(t *uv.Task, r *http.Request) {
	http.DefaultTransport = uvhttp.NewTransport(t.Loop())
	http.Get("/")
	http.DefaultClient.Do(r)
	new(http.Client).Do(r)
}

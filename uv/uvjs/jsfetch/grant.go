// Package jsfetch grants the scripts of package uvjs fetch, Headers, Request and Response,
// on package uvhttp.
//
// A body is a string, bytes or URLSearchParams, and is read whole: with text, json, bytes or
// arrayBuffer. There are no streams, Blob or FormData, and response.body has only cancel.
// The only compression is gzip, whatever a script asks for. When a runtime ends, its requests
// are cancelled.
package jsfetch

import (
	_ "embed"
	"errors"
	"net/http"

	"github.com/dop251/goja"
	"golang.org/x/text/encoding/unicode"

	"github.com/go-libuv/libuv/uv/uvjs"
)

// DefaultMaxBodyBytes is the limit on a response's body if a [Config] sets none.
const DefaultMaxBodyBytes = 64 << 20

// A Config says what a script may fetch. With the zero value it reaches whatever the process
// can, the machine's own services included.
type Config struct {
	// Allow is called on the loop before each request, and before each redirect is followed.
	// An error refuses the request, and the script sees its text. Allow may change the
	// request's headers, as to add a secret.
	Allow func(*http.Request) error
	// Client sends the requests. Its Transport is called off the loop, unless it is a
	// *uvhttp.Transport, which must be of the runtime's loop. If Client is nil, each runtime
	// has a uvhttp.Transport of its own, and keeps no cookies.
	Client *http.Client
	// MaxBodyBytes limits a response's body, after gzip is undone.
	MaxBodyBytes int64
}

var (
	//go:embed headers.js
	headersSource string
	//go:embed messages.js
	messagesSource string
	//go:embed fetch.js
	fetchSource string

	headers = uvjs.Module{
		Name: "internal/fetch/headers", Globals: []string{"Headers"},
		Load: uvjs.Script("uvjs:fetch/headers", headersSource, nil),
	}
	messages = uvjs.Module{
		Name: "internal/fetch/messages", Globals: []string{"Request", "Response"},
		Load: uvjs.Script("uvjs:fetch/messages", messagesSource, textBinding),
	}
	fetch = uvjs.Module{Name: "internal/fetch", Globals: []string{"fetch"}, Load: uvjs.Script("uvjs:fetch", fetchSource, nil)}
)

// Grant gives a script fetch.
func Grant(config Config) uvjs.Option {
	if config.MaxBodyBytes < 0 {
		return uvjs.WithSetUp(func(*uvjs.Runtime) error { return errors.New("jsfetch.Grant: MaxBodyBytes is negative") })
	}
	native := uvjs.Exports(func(r *uvjs.Runtime) map[string]any { return map[string]any{"send": newClient(r, config).send} })
	return uvjs.WithModule(headers, messages, fetch, uvjs.Module{Name: "internal/fetch/client", Load: native})
}

func textBinding(r *uvjs.Runtime) map[string]any {
	return map[string]any{
		"encode": func(text string) goja.ArrayBuffer { return r.VM().NewArrayBuffer([]byte(text)) },
		"decode": func(buffer goja.ArrayBuffer) string {
			text, _ := unicode.UTF8BOM.NewDecoder().Bytes(buffer.Bytes()) // it replaces what is invalid
			return string(text)
		},
	}
}

package jsfetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"runtime"
	"strings"

	"github.com/dop251/goja"
	"golang.org/x/text/encoding/charmap"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvjs"
)

// maxRedirects is the limit of the Fetch standard.
const maxRedirects = 20

var (
	errRedirect         = errors.New("unexpected redirect")
	errCredentials      = errors.New("a redirect's URL cannot include credentials")
	errTooManyRedirects = errors.New("redirect count exceeded")
)

// A client makes one runtime's requests.
type client struct {
	r     *uvjs.Runtime
	http  http.Client // its transport never blocks the loop
	allow func(*http.Request) error
	limit int64
}

func newClient(r *uvjs.Runtime, config Config) *client {
	c := &client{r: r, allow: config.Allow, limit: cmp.Or(config.MaxBodyBytes, DefaultMaxBodyBytes)}
	if config.Client == nil {
		transport := uvhttp.NewTransport(r.Loop())
		context.AfterFunc(r.Context(), transport.CloseIdleConnections)
		c.http.Transport = transport
		return c
	}
	c.http = *config.Client
	if _, onLoop := c.http.Transport.(*uvhttp.Transport); !onLoop {
		c.http.Transport = uvhttp.OffLoopTransport(r.Loop(), c.http.Transport)
	}
	return c
}

// A record becomes a JavaScript object.
type record = map[string]any

// A request is what a script has asked for. Nothing changes its body.
type request struct {
	method, url string
	headers     [][]string // pairs of a name and a value
	body        []byte
	redirect    string // "follow", "manual" or "error"
}

// send begins a request. It returns the promise of the reply, and a function that cancels
// the request with its body. fetch.js calls that also when it has done with the reply.
func (c *client) send(method, url string, headers [][]string, body []byte, redirect string) record {
	l := c.r.Loop()
	ctx, cancel := l.WithCancel(c.r.Context())
	reply := uv.Async(l, func(*uv.Task) (record, error) {
		response, err := c.do(ctx, request{method, url, headers, body, redirect}) //nolint:bodyclose // the script reads it
		if err != nil {
			return nil, err
		}
		return c.replyOf(ctx, cancel, response), nil
	})
	return record{"reply": uvjs.ToPromise(c.r, reply), "cancel": func() { cancel() }}
}

// do suspends the task until the response's head has come.
func (c *client) do(ctx context.Context, asked request) (*http.Response, error) {
	r, err := http.NewRequestWithContext(ctx, asked.method, asked.url, bytes.NewReader(asked.body))
	if err != nil {
		return nil, err
	}
	r.Header, err = headerOf(asked.headers)
	if err != nil {
		return nil, err
	}
	own := r.Header.Clone()
	if err := c.check(r); err != nil {
		return nil, err
	}
	client := c.http
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		switch {
		case asked.redirect == "manual":
			return http.ErrUseLastResponse
		case asked.redirect == "error":
			return errRedirect
		case len(via) > maxRedirects:
			return errTooManyRedirects
		}
		last := via[len(via)-1]
		if err := redirectAsFetch(next, last); err != nil {
			return err
		}
		dropForRedirect(own, next, last)
		next.Header = own.Clone() // without what Allow has added for another URL
		if c.http.CheckRedirect != nil {
			if err := c.http.CheckRedirect(next, via); err != nil {
				return err
			}
		}
		return c.check(next)
	}
	response, err := client.Do(r)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err
	}
	return response, err
}

func (c *client) check(r *http.Request) error {
	if c.allow == nil {
		return nil
	}
	return c.allow(r)
}

// headerOf keeps the framing of a request, and its destination, out of a script's hands.
func headerOf(pairs [][]string) (http.Header, error) {
	header := http.Header{}
	for _, pair := range pairs {
		name := strings.ToLower(pair[0])
		switch name {
		case "host", "content-length":
		case "accept-encoding": // a transport undoes only the compression that it has asked for itself
			if pair[1] == "identity" {
				header.Set(name, pair[1])
			}
		case "transfer-encoding", "upgrade", "expect", "keep-alive":
			return nil, fmt.Errorf("a script cannot set the header %q", name)
		default:
			value, err := charmap.ISO8859_1.NewEncoder().String(pair[1])
			if err != nil {
				return nil, fmt.Errorf("the header %q: %w", name, err)
			}
			header.Add(name, value)
		}
	}
	if header["Accept"] == nil {
		header.Set("Accept", "*/*")
	}
	return header, nil
}

// redirectAsFetch corrects the request that net/http has made for a redirect. After a 301 or
// a 302 that would be a GET, whereas fetch keeps every method but POST, with its body.
func redirectAsFetch(next, last *http.Request) (err error) {
	if next.URL.User != nil {
		return errCredentials
	}
	next.URL.RawQuery = strings.ReplaceAll(next.URL.RawQuery, " ", "%20")
	if next.Method != last.Method && (last.Method == http.MethodPost || next.Response.StatusCode == http.StatusSeeOther) {
		return nil
	}
	next.Method, next.Body, next.GetBody, next.ContentLength = last.Method, nil, last.GetBody, last.ContentLength
	if last.GetBody != nil {
		next.Body, err = last.GetBody()
	}
	return err
}

// dropForRedirect removes the script's headers that must not follow it. Unlike net/http,
// fetch takes another port or scheme for another origin.
func dropForRedirect(header http.Header, next, last *http.Request) {
	var dropped []string
	if next.URL.Scheme != last.URL.Scheme || !strings.EqualFold(next.URL.Host, last.URL.Host) {
		dropped = append(dropped, "Authorization", "Proxy-Authorization", "Cookie")
	}
	if next.Method != last.Method {
		dropped = append(dropped, "Content-Type", "Content-Encoding", "Content-Language", "Content-Location")
	}
	for _, name := range dropped {
		header.Del(name)
	}
}

func (c *client) replyOf(ctx context.Context, cancel context.CancelFunc, response *http.Response) record {
	headers := [][]string{} // nil would become null
	for name, values := range response.Header {
		for _, value := range values {
			headers = append(headers, []string{name, fromLatin1(value)})
		}
	}
	_, statusText, _ := strings.Cut(response.Status, " ")
	reply := record{"status": response.StatusCode, "statusText": fromLatin1(statusText), "headers": headers}
	if r := response.Request; r != nil {
		reply["url"], _, _ = strings.Cut(r.URL.String(), "#")
		reply["redirected"] = r.Response != nil
	}
	reader := &bodyReader{c, ctx, response}
	runtime.AddCleanup(reader, func(cancel context.CancelFunc) { cancel() }, cancel) // if the script drops it unread
	reply["readBody"] = reader.read
	return reply
}

func fromLatin1(bytes string) string {
	text, _ := charmap.ISO8859_1.NewDecoder().String(bytes) // every byte is a character
	return text
}

// A bodyReader reads a response's body when the script asks for it.
type bodyReader struct {
	*client
	ctx      context.Context
	response *http.Response
}

func (b *bodyReader) read() goja.Value {
	body := uvhttp.ReadBodyContext(b.ctx, b.r.Loop(), b.response, b.limit)
	return uvjs.ToPromise(b.r, uv.Handle(body, func(content []byte, err error, result uv.Resolver[goja.ArrayBuffer]) {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			err = fmt.Errorf("the response's body is larger than the limit of %d bytes", b.limit)
		}
		result.Settle(b.r.VM().NewArrayBuffer(content), err)
	}))
}

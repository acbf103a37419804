package main

import (
	"bytes"
	"io"
	"net/http"
	"os"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

var (
	bothServers    = []rival{{node, 0}, {netHTTP, 0}}
	helloPeers     = []rival{{node, 1.5}, {fastHTTP, 0.9}, {netHTTP, 0}}
	pipelinedPeers = []rival{{node, 7}, {fastHTTP, 0.5}}
)

var web = topic{workloads: map[string]workload{
	"fetch-hello":       fetching("BENCH_HTTP", "/"),
	"fetch-1MiB":        fetching("BENCH_HTTP", "/large"),
	"fetch-tls-hello":   fetching("BENCH_HTTPS", "/"),
	"fetch-tls-1MiB":    fetching("BENCH_HTTPS", "/large"),
	"fetch-post-1KiB":   posting(kib, false),
	"fetch-stream-1MiB": posting(mib, true),
	"fetch-off-loop":    fetchingOffLoop,
}, sections: []section{
	loads{title: "An HTTP server", rows: []load{
		{name: "http-hello", traffic: requests{protocol: "http"}, peers: helloPeers},
		{name: "http-browser", traffic: requests{protocol: "http", headers: browserHeaders}, peers: helloPeers},
		{name: "http-pipelined", traffic: requests{protocol: "http", pipelined: 16}, peers: pipelinedPeers},
		{name: "http-browser-pipelined", traffic: requests{protocol: "http", headers: browserHeaders, pipelined: 16}, peers: pipelinedPeers},
		{name: "http-off-loop", traffic: requests{protocol: "http"}, ours: offLoop, peers: []rival{{netHTTP, 1}}},
		{name: "http-bridge", traffic: requests{protocol: "http"}, ours: bridged, peers: []rival{{netHTTP, 0}}},
		{name: "http-no-keep-alive", traffic: requests{protocol: "http", headers: noKeepAlive}, peers: bothServers},
		{name: "http-reply-1MiB", traffic: requests{protocol: "http", path: "large"}, peers: []rival{{node, 0}, {netHTTP, 1}}},
		{name: "http-post-1KiB", traffic: requests{protocol: "http", posted: kib}, peers: bothServers},
		{name: "http-post-1MiB", traffic: requests{protocol: "http", posted: mib}, peers: bothServers},
		{name: "https-hello", traffic: requests{protocol: "https"}, peers: bothServers},
		{name: "https-reply-1MiB", traffic: requests{protocol: "https", path: "large"}, peers: bothServers},
		{name: "https-no-keep-alive", traffic: requests{protocol: "https", headers: noKeepAlive}, peers: bothServers},
	}},
	withServers{table{title: "The HTTP client", ours: ours, rows: []row{
		{"fetch-hello", 1e4, 2, node, 0},
		{"fetch-1MiB", 500, 2, node, 0},
		{"fetch-tls-hello", 1e4, 2, node, 0},
		{"fetch-tls-1MiB", 300, 2, node, 0},
		{"fetch-post-1KiB", 1e4, 2, node, 0},
		{"fetch-stream-1MiB", 300, 2, node, 0},
		{"fetch-off-loop", 1e4, 2, node, 0},
	}, note: "16 requests are in flight to another process. Node's figure is the faster of `http.get` and `fetch`, and `http.request` for uploads. `fetch-off-loop` is net/http's transport under `OffLoopTransport`."}},
}}

// withServers is a table whose workloads find two servers through their environment.
type withServers struct{ table }

func (t withServers) print() {
	if len(selected(t.rows)) == 0 {
		return
	}
	plain, secure := startServer(netHTTP, "http"), startServer(netHTTP, "https")
	defer plain.stop()
	defer secure.stop()
	for name, value := range map[string]string{
		"BENCH_HTTP": plain.url, "BENCH_HTTPS": secure.url, "SSL_CERT_FILE": identity(), "NODE_EXTRA_CA_CERTS": identity(),
	} {
		check(os.Setenv(name, value))
	}
	t.table.print()
}

func fetching(server, path string) workload {
	return func(l *uv.Loop, n int, done func()) {
		url := os.Getenv(server) + path
		requesting(func(t *uv.Task) (*http.Response, error) { return uvhttp.Fetch(l, url).Await(t) })(l, n, done)
	}
}

// posting hides the kind of its body if streamed, as that of a file or a pipe would be.
func posting(size int, streamed bool) workload {
	payload := make([]byte, size)
	return requesting(func(t *uv.Task) (*http.Response, error) {
		var body io.Reader = bytes.NewReader(payload)
		if streamed {
			body = io.LimitReader(body, int64(size))
		}
		return uvhttp.Client(t.Loop()).Post(os.Getenv("BENCH_HTTP"), "", body)
	})
}

func fetchingOffLoop(l *uv.Loop, n int, done func()) {
	uvhttp.Client(l).Transport = uvhttp.OffLoopTransport(l, &http.Transport{MaxIdleConnsPerHost: pairs})
	fetching("BENCH_HTTP", "/")(l, n, done)
}

func requesting(send func(*uv.Task) (*http.Response, error)) workload {
	return func(l *uv.Loop, n int, done func()) {
		inFlight(pairs, n, done, func(step func()) {
			uv.Async(l, func(t *uv.Task) (int64, error) {
				response := must(send(t))
				defer step()
				defer response.Body.Close()
				return io.Copy(io.Discard, response.Body)
			})
		})
	}
}

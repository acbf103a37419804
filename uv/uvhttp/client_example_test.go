package uvhttp_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

// The handler and the client are on one loop, with net/http's HTTP/2 between them.
func ExampleBridge() {
	visits := 0
	count := func(_ *uv.Task, w http.ResponseWriter, r *http.Request) {
		visits++
		fmt.Fprintln(w, "visit", visits, "by", r.Proto)
	}
	var server *httptest.Server
	err := uv.Run(func(l *uv.Loop) {
		server = httptest.NewUnstartedServer(uvhttp.Bridge(l, count))
		server.EnableHTTP2 = true
		server.StartTLS()

		uvhttp.Client(l).Transport = uvhttp.OffLoopTransport(l, server.Client().Transport)
		l.Async(func(t *uv.Task) error {
			response, err := uvhttp.Fetch(l, server.URL).Await(t)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			_, err = io.Copy(os.Stdout, response.Body)
			return err
		})
	})
	server.Close()
	if err != nil {
		log.Fatal(err)
	}
	// Output: visit 1 by HTTP/2.0
}

package uvhttp_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

func Example() {
	greet := func(t *uv.Task, w http.ResponseWriter, r *http.Request) {
		if _, err := t.Loop().Sleep(time.Millisecond).Await(t); err == nil {
			fmt.Fprintln(w, "hello,", r.FormValue("name"))
		}
	}
	err := uv.Run(func(l *uv.Loop) {
		uv.Async(l, func(t *uv.Task) (int64, error) {
			server, err := uvhttp.Listen(l, "127.0.0.1:0", greet)
			if err != nil {
				return 0, err
			}
			defer server.Close()

			response, err := uvhttp.Fetch(l, "http://"+server.Addr().String()+"/?name=loop").Await(t)
			if err != nil {
				return 0, err
			}
			defer response.Body.Close()
			return io.Copy(os.Stdout, response.Body)
		})
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: hello, loop
}

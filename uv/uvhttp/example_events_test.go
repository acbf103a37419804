package uvhttp_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

func ExampleEventStream() {
	handler := uvhttp.Handler(func(t *uv.Task, w http.ResponseWriter, r *http.Request) {
		events := uvhttp.NewEventStream(t, w, r)
		t.Loop().SetTimeout(time.Millisecond, func() {
			_ = events.Send(uvhttp.Event{Name: "poem", Data: "two\nlines"})
			events.Close()
		})
		_ = events.Wait(t)
	})
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, new(http.Request))
	fmt.Print(recorder.Body)
	// Output:
	// event: poem
	// data: two
	// data: lines
}

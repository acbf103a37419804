//go:build unix

package cluster_test

import (
	"fmt"
	"log"
	"net/http"
	"runtime"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/cluster"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// An HTTP server on every core.
func Example() {
	hello := func(_ *uv.Task, w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "hello") }
	log.Fatal(uv.Run(func(l *uv.Loop) {
		if !cluster.IsPrimary() {
			must(cluster.Join(l)).Serve("tcp", "localhost:8080", must(uvhttp.NewServer(l, hello)))
			return
		}
		primary := must(cluster.NewPrimary(l, cluster.Config{}))
		for range runtime.GOMAXPROCS(0) {
			must(primary.Fork())
		}
	}))
}

func ExampleTopic() {
	// With this argument, the program joins and sends each sample back.
	config := cluster.Config{Args: []string{"mirror"}}
	const samples cluster.Topic[sample] = "samples"
	err := uv.Run(func(l *uv.Loop) {
		worker := must(must(cluster.NewPrimary(l, config)).Fork())
		samples.On(worker, func(p sample) {
			fmt.Println(p.Text)
			worker.Disconnect()
		})
		must(samples.Send(worker, sample{Text: "there and back"}))
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: there and back
}

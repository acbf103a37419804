package uvws_test

import (
	"context"
	"fmt"
	"log"
	"net/http"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvws"
)

func greet(_ *uv.Task, w http.ResponseWriter, r *http.Request) {
	c, err := uvws.Accept(w, r, uvws.Config{})
	if err != nil {
		return // the client has been told why
	}
	c.OnMessage(func(m uvws.Message) {
		_, _ = c.Send(uvws.Text("hello, " + string(m.Data)))
		_ = c.Close(uvws.NormalClosure, "that is all")
	})
}

func visit(t *uv.Task) error {
	ctx, l := context.Background(), t.Loop()
	server, err := uvhttp.Listen(l, "127.0.0.1:0", greet)
	if err != nil {
		return err
	}
	defer server.Close()

	c, err := uvws.Dial(ctx, l, "ws://"+server.Addr().String(), uvws.Config{}).Await(t)
	if err != nil {
		return err
	}
	_, _ = c.Send(uvws.Text("world"))
	for m, err := range c.Messages(ctx, t) {
		if err != nil {
			return err
		}
		fmt.Println(string(m.Data))
	}
	fmt.Println(c.Status().Code, c.Status().Reason)
	return nil
}

// A server that uses events, and a client that iterates.
func Example() {
	if err := uv.Run(func(l *uv.Loop) { l.Async(visit) }); err != nil {
		log.Fatal(err)
	}
	// Output:
	// hello, world
	// 1000 that is all
}

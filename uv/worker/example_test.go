package worker_test

import (
	"fmt"
	"log"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/worker"
)

func Example() {
	greet := func(_ *uv.Loop, greeting string, parent *worker.Port[string, string]) {
		parent.OnMessage(func(name string) {
			_, _ = parent.Send(greeting + ", " + name) // it fails only if nobody is left to greet
			parent.Close()
		})
	}
	err := uv.Run(func(l *uv.Loop) {
		w := worker.StartWith(l, "hello", greet)
		w.OnOnline(func() { fmt.Println("online") })
		w.OnMessage(func(reply string) { fmt.Println(reply) })
		w.OnExit(func(err error) { fmt.Println("exit", err) })
		if _, err := w.Send("world"); err != nil {
			panic(err)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// online
	// hello, world
	// exit <nil>
}
